structure TextFiles = FileStreams (
  structure Elements =
  struct
    structure PrimIO = TextPrimIO
    structure Vector = CharVector
    structure VectorSlice = CharVectorSlice
    structure Array = CharArray
    structure ArraySlice = CharArraySlice
    val someElem = #"\000"
    fun isNewline c = c = #"\n"
  end

  fun vectorRange slice =
    (RawVectorSlice.sequence slice, RawVectorSlice.start slice, RawVectorSlice.count slice)

  fun arrayRange slice =
    let val (array, start, count) = CharArraySlice.base slice
    in
      ( (_prim "identity" : CharArray.array -> char array) array
      , Index.toIndex start, Index.toIndex count )
    end)
