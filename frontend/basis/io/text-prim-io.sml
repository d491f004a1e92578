(* The specification leaves positions abstract. MLton shows that they are byte offsets. *)
structure TextPrimIO = PrimIO (
  structure Vector = CharVector
  structure VectorSlice = CharVectorSlice
  structure Array = CharArray
  structure ArraySlice = CharArraySlice
  val someElem = #"\000"
  type pos = Position.int
  val compare = Position.compare)
