(* test: status 1 *)
(* Output that cannot be written at exit is reported, whatever kind of stream holds it. *)

val text = TextIO.openOut "/dev/full"
val () = TextIO.output (text, "lost")
val binary = BinIO.openAppend "/dev/full"
val () = BinIO.output1 (binary, 0w1)
val functional = TextIO.getOutstream (TextIO.openOut "/dev/full")
val () = TextIO.StreamIO.output (functional, "lost")

(* A failure that the program has seen is not reported again. *)
val seen = TextIO.openOut "/dev/full"
val () = (TextIO.output (seen, "lost"); TextIO.flushOut seen) handle IO.Io _ => print "seen\n"

val () = TextIO.output (TextIO.stdOut, "the other streams are still flushed\n")
val () = OS.Process.exit OS.Process.success
