(* test: native *) (* test: whole *)
(* test: status 1 *)
val () = TextIO.output (TextIO.stdOut, "lost\n")
val () = Posix.IO.close Posix.FileSys.stdout
