(* test: native *)
(* test: no-stress *)
(* test: runtime max-heap 8m *)
(* A stream that is dropped is freed if it is empty, and otherwise is still flushed at exit. *)

fun write (descriptor, text) =
  let val out = MLton.TextIO.newOut (descriptor, "<dropped>") in TextIO.output (out, text); out end

val () = ignore (write (Posix.FileSys.stdout, "kept\n"))
val null = MLton.TextIO.outFd (TextIO.openOut "/dev/null")
fun repeat 0 = () | repeat n = (TextIO.flushOut (write (null, "x")); repeat (n - 1))
val () = repeat 3000
