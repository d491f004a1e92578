(* test: native *)
structure S = MLton.Signal
structure K = MLton.Cont
fun say text = print (text ^ "\n")
fun on (signal, f) = S.setHandler (signal, S.Handler.simple f)
fun send signal = Posix.Process.kill (Posix.Process.K_PROC (Posix.ProcEnv.getpid ()), signal)
fun every time = MLton.Itimer.set (MLton.Itimer.Real, {interval = time, value = time})
val (alrm, usr1, usr2, tick) = (Posix.Signal.alrm, Posix.Signal.usr1, Posix.Signal.usr2, Time.fromMilliseconds 5)

(* The handler has run by the time that each of these returns. *)
val seen = ref false
val () = app (fn signal => on (signal, fn () => seen := true)) [alrm, usr1, Posix.Signal.segv]
val () = (send usr1; if !seen then say "kill" else ())
val () = (seen := false; send Posix.Signal.segv; if !seen then say "a sent fault" else ())
val () = (S.Mask.block (S.Mask.some [usr1]); send usr1; seen := false; S.Mask.unblock S.Mask.all; if !seen then say "unblock" else ())
val () = every tick
val () = (seen := false; ignore (Posix.Process.sleep (Time.fromSeconds 100)); if !seen then say "sleep" else ())
val () = (seen := false; Posix.Process.pause (); if !seen then say "pause" else ())
val () = every Time.zeroTime

(* A handler can throw, time after time, even out of a loop that is made of throws. *)
fun limit work = K.callcc (fn k => (on (alrm, fn () => (every Time.zeroTime; on (alrm, ignore); K.throw (k, "timeout"))); every tick; work ()))
fun spin () = spin ()
fun bounce () =
  let val again = ref NONE
  in K.callcc (fn k => again := SOME k); K.throw (valOf (!again), ())
  end
val () = app (say o limit) [spin, bounce, spin]
val () = say (Bool.toString (MLton.Thread.atomicState () = MLton.Thread.AtomicState.NonAtomic))

(* That does not lose a signal that came at the same time. *)
val () = on (usr2, fn () => say "second")
val () = K.callcc (fn k => (on (usr1, fn () => K.throw (k, ())); MLton.Thread.atomically (fn () => (send usr1; send usr2))))

(* A throw within a handler leaves it atomic. *)
val () = on (usr1, fn () =>
  (K.callcc (fn k => K.throw (k, ())); say (Bool.toString (MLton.Thread.atomicState () = MLton.Thread.AtomicState.Atomic 1))))
val () = send usr1
