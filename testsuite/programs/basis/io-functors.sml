(* The three I/O functors, applied to elements that are not bytes. *)

structure Elements =
struct
  structure Vector = IntVector and VectorSlice = IntVectorSlice and Array = IntArray and ArraySlice = IntArraySlice
  val someElem = 0
end

structure Prim = PrimIO (open Elements type pos = int val compare = Int.compare)
structure Stream = StreamIO (open Elements structure PrimIO = Prim)
structure Numbers = ImperativeIO (open Elements structure StreamIO = Stream)

fun show numbers =
  print (IntVector.foldr (fn (n, rest) => Int.toString n ^ " " ^ rest) "\n" numbers)

val stream =
  Numbers.mkInstream
    (Stream.mkInstream
       (Prim.openVector (IntVector.fromList [1000, ~2, 3, 4]), IntVector.fromList [0]))
val () = show (Numbers.inputN (stream, 3))
val () =
  show (IntVector.fromList [valOf (Numbers.input1 stream), valOf (Numbers.canInput (stream, 9))])
val () = (Numbers.closeIn stream; print (Bool.toString (Numbers.endOfStream stream) ^ "\n"))

val sink = Numbers.mkOutstream (Stream.mkOutstream (Prim.nullWr (), IO.NO_BUF))
val () = (Numbers.output1 (sink, 1); Numbers.closeOut sink)
val () = Numbers.output1 (sink, 2) handle e => print (exnMessage e ^ "\n")
