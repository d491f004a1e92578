(* test: native *)
(* test: annotation allowFFI true *)
(* test: status 1 *)
(* C's `exit` runs no more SML. A stream on a descriptor is flushed all the same, and the loss of
   what waits for the program's own writer is reported. *)

fun stream name =
  TextIO.StreamIO.mkOutstream
    ( TextPrimIO.WR
        { name = name, chunkSize = 16, writeVec = SOME CharVectorSlice.length
        , writeArr = NONE, writeVecNB = NONE, writeArrNB = NONE, block = NONE, canOutput = NONE
        , getPos = NONE, setPos = NONE, endPos = NONE, verifyPos = NONE, close = ignore, ioDesc = NONE }
    , IO.BLOCK_BUF )

val () = TextIO.StreamIO.output (TextIO.getOutstream TextIO.stdOut, "functional\n")
val () = TextIO.output (TextIO.stdOut, "redirected\n")
val flushed = stream "<flushed>"
val () = (TextIO.StreamIO.output (flushed, "kept"); TextIO.StreamIO.flushOut flushed)
val () = TextIO.StreamIO.output (stream "<waiting>", "lost")
val () = MLton.GC.collect ()
val () = (_import "exit" reentrant : Int32.int -> unit;) 0
