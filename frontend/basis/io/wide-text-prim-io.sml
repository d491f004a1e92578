structure WideTextPrimIO :> PRIM_IO
  where type elem = widechar
  where type vector = widestring
  where type vector_slice = WideCharVectorSlice.slice
  where type array = WideCharArray.array
  where type array_slice = WideCharArraySlice.slice =
  PrimIO (
    structure Vector = WideCharVector
    structure VectorSlice = WideCharVectorSlice
    structure Array = WideCharArray
    structure ArraySlice = WideCharArraySlice
    val someElem = WideChar.minChar
    type pos = Position.int
    val compare = Position.compare)
