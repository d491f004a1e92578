(* test: native *)
(* test: status 3 *)
(* test: annotation allowFFI true *)
val () = TextIO.output (TextIO.stdOut, "flushed although C ends the program\n")
val () = (_import "exit" : Int32.int -> unit;) 3
