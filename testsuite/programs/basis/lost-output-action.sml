(* test: status 1 *)
(* An exception that escapes an action at exit is ignored, unless it tells of lost output. *)

fun holding text = let val out = TextIO.openOut "/dev/full" in TextIO.output (out, text); out end
fun atExit operation = let val out = holding "lost" in OS.Process.atExit (fn () => operation out) end

val () = atExit TextIO.closeOut
val () = atExit TextIO.flushOut
val () = atExit (ignore o TextIO.getOutstream)
val () = atExit (fn out => TextIO.output (out, CharVector.tabulate (20000, fn _ => #"x")))
val () = atExit (fn out => TextIO.closeOut out handle IO.Io _ => print "seen\n")
val () = OS.Process.atExit (fn () => ignore (TextIO.openIn "absent"))
val () = OS.Process.atExit (fn () => raise Fail "ignored")
