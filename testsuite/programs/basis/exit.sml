(* test: status 1 *)
(* Exit actions run newest first, whatever they raise, and then the streams are flushed. *)

fun say text = TextIO.output (TextIO.stdOut, text ^ "\n")

val () = OS.Process.atExit (fn () => say "first registered")
val () = OS.Process.atExit (fn () => (say "raises"; raise Div))
val () = OS.Process.atExit (fn () => (say "registers"; OS.Process.atExit (fn () => say "too late")))
val () = say "exiting"
val () = OS.Process.exit OS.Process.failure handle _ => say "exit raised"
val () = say "exit returned"
