(* test: native *) (* test: no-stress *) (* test: annotation allowFFI true *) (* test: runtime max-stack 1m *)
(* A throw out of a callback gives back the stack, C's frames included, and a thread keeps it. *)
structure Cont = MLton.Cont
structure Thread = MLton.Thread
val action = ref (fn () => ())
val () = (_export "callback" : (unit -> unit) -> unit;) (fn () => !action ())
fun throughC work = (action := work; (_import "callback" reentrant : unit -> unit;) ())
fun repeat (0, _) = () | repeat (n, work) = (work (); repeat (n - 1, work))

val () = repeat (100000, fn () => Cont.callcc (fn out => throughC (fn () => Cont.throw (out, ()))))
val () = print "one level\n"

(* With a continuation of the callback kept, out of two levels, and into a third that then returns. *)
val inside : unit Cont.t option ref = ref NONE
val () = throughC (fn () => repeat (100000, fn () => Cont.callcc (fn out =>
  throughC (fn () => (Cont.callcc (fn k => inside := SOME k); throughC (fn () => Cont.throw (out, ())))))))
val () = print "two levels\n"

(* Another thread throws and calls C while a callback waits. *)
val () = throughC (fn () => Thread.switch (fn waiting => Thread.prepare (Thread.new (fn () =>
  ( repeat (100000, fn () => Cont.callcc (fn out => throughC (fn () => Cont.throw (out, ()))))
  ; Thread.switch (fn _ => Thread.prepare (waiting, ()))
  )), ())))
val () = print "beside a thread\n"

(* A thread throws out of its callback while a newer one waits, which then returns. *)
val second : unit Thread.t option ref = ref NONE
val first : unit Thread.t option ref = ref NONE
fun pass (own, other) = Thread.switch (fn self => (own := SOME self; Thread.prepare (valOf (!other), ())))
val () = second := SOME (Thread.new (fn () => (throughC (fn () => pass (second, first)); pass (second, first))))
val () = throughC (fn () =>
  ( Cont.callcc (fn out => throughC (fn () => (pass (first, second); Cont.throw (out, ()))))
  ; pass (first, second)
  ))
val () = print "beneath a thread\n"
