structure BinaryFiles = FileStreams (
  structure Elements =
  struct
    structure PrimIO = BinPrimIO
    structure Vector = Word8Vector
    structure VectorSlice = Word8VectorSlice
    structure Array = Word8Array
    structure ArraySlice = Word8ArraySlice
    val someElem : word8 = 0w0
    fun isNewline _ = false
  end

  val vectorRange = Bytes.vectorRange
  val arrayRange = Bytes.arrayRange)
