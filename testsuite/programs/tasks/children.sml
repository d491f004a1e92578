(* test: runtime procs 3 force-steals *)
(* test: no-stress *)
(* A child process has only the thread that made it, and can still collect, fork and print. *)
fun sum n = ForkJoin.reducem op+ 0 (0, n) (fn i => length (List.tabulate (i mod 300, fn j => j)))

fun inChild work =
  case Posix.Process.fork () of
    NONE => (work (); OS.Process.exit OS.Process.success)
  | SOME child => #2 (Posix.Process.waitpid (Posix.Process.W_CHILD child, [])) = Posix.Process.W_EXITED

fun work () = (MLton.GC.collect (); print (Int.toString (sum 3000) ^ "\n"))
val () = work ()
val () = print (Bool.toString (inChild work) ^ "\n")
val (_, isGood) = ForkJoin.par (fn () => sum 20000, fn () => inChild work)
val () = print (Bool.toString isGood ^ "\n")
