(* test: status 1 *)
(* A writer that fails at exit is enough to change the status. *)

val writer =
  TextPrimIO.WR
    { name = "<broken>", chunkSize = 16, writeVec = SOME (fn _ => raise Fail "no room")
    , writeArr = NONE, writeVecNB = NONE, writeArrNB = NONE, block = NONE, canOutput = NONE
    , getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE, close = ignore, ioDesc = NONE }
val () = TextIO.StreamIO.output (TextIO.StreamIO.mkOutstream (writer, IO.BLOCK_BUF), "lost")
