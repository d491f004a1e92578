(* test: runtime procs 3 force-steals *)
(* test: whole *)
(* test: status 1 *)
(* A task ends the program while the others never would. *)
val () = OS.Process.atExit (fn () => TextIO.output (TextIO.stdOut, "once\n"))
val () = TextIO.output (TextIO.stdOut, "pending\n")
fun forever (n : word) : unit = forever (n + 0w1)
fun leave () : unit = OS.Process.exit OS.Process.failure
val _ = ForkJoin.par (fn () => forever 0w0, fn () => ForkJoin.par (leave, leave))
