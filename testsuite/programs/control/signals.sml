(* test: native *)
structure S = MLton.Signal
structure T = MLton.Thread
fun say text = print (text ^ "\n")
fun send signal = Posix.Process.kill (Posix.Process.K_PROC (Posix.ProcEnv.getpid ()), signal)
val (usr1, usr2) = (Posix.Signal.usr1, Posix.Signal.usr2)

(* A loop that only reads a ref sees what a handler stores there. *)
val count = ref 0
fun await n = while !count < n do ()
val () = S.setHandler (usr1, S.Handler.simple (fn () => count := !count + 1))
val () = (send usr1; await 1; say "handled")

val () = T.atomically (fn () => (send usr1; ignore (List.tabulate (100, Int.toString)); say (Int.toString (!count))))
val () = say (Int.toString (!count))

val () = (S.Mask.block (S.Mask.some [usr1]); send usr1; ignore (List.tabulate (100, Int.toString)))
val () = say (Int.toString (!count) ^ " " ^ Bool.toString (S.Mask.isMember (S.Mask.getBlocked (), usr1)))
val () = (S.suspend S.Mask.none; say (Int.toString (!count)))

val () = (S.setHandler (usr2, S.Handler.ignore); send usr2)
val () = say (concat (map Bool.toString
  [S.Handler.isIgnore (S.getHandler usr2), S.Handler.isDefault (S.getHandler usr1), S.Mask.isMember (S.handled (), usr1)]))
val () = S.setHandler (Posix.Signal.kill, S.Handler.ignore) handle OS.SysErr _ => say "refused"

(* A timer pre-empts two threads, each of which waits for the other. *)
val turn = ref 0
fun play (mine, last) =
  if mine > last then () else (while !turn <> mine do (); turn := mine + 1; play (mine + 2, last))
val other = ref (T.prepare (T.new (fn () => (play (1, 9); while true do ())), ()))
val () = S.setHandler (Posix.Signal.alrm, S.Handler.handler (fn current => !other before other := current))
fun every time = MLton.Itimer.set (MLton.Itimer.Real, {interval = time, value = time})
val () = (every (Time.fromMilliseconds 1); play (0, 10); T.atomicBegin (); every Time.zeroTime)
val () = say (Int.toString (!turn))
