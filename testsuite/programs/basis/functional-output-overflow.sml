(* test: native *)
(* test: no-stress *)
(* test: status 1 *) (* test: flags --strip *)
(* test: runtime max-stack 16m *)
(* A full stack loses nothing that a redirected stream has accepted. *)

val () = TextIO.setOutstream (TextIO.stdErr, TextIO.getOutstream TextIO.stdOut)
val () = TextIO.output (TextIO.stdErr, "accepted\n")
fun count n : int = 1 + count (n + 1) div 2
val () = print (Int.toString (count 0))
