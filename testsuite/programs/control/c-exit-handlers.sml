(* test: native *)
(* test: annotation allowFFI true *)
(* The functions that glibc links statically can be imported, and their handlers can be the program's. *)

fun say text = TextIO.output (TextIO.stdOut, text ^ "\n")
val () = (_export "farewell" : (unit -> unit) -> unit;) (fn () => (MLton.GC.collect (); say "C's handler"))
val farewell = _address "farewell" : MLton.Pointer.t;
val null = MLton.Pointer.null

val () = say (Int32.toString ((_import "atexit" : MLton.Pointer.t -> Int32.int;) farewell))
val () = say (Int32.toString ((_import "at_quick_exit" : MLton.Pointer.t -> Int32.int;) farewell))
val atFork = _import "pthread_atfork" : MLton.Pointer.t * MLton.Pointer.t * MLton.Pointer.t -> Int32.int;
val () = say (Int32.toString (atFork (null, null, null)))
val () = OS.Process.atExit (fn () => say "the program's action")
