(* test: status 1 *)
structure T = MLton.Thread
fun say text = print (text ^ "\n")
fun attempt action = (action (); say "no failure") handle Fail why => say why

(* Values go both ways, and an exception from `prepend` arrives in the thread that is entered. *)
val back : string T.t option ref = ref NONE
fun reply text = T.switch (fn self => T.prepare (valOf (!back), text) before ignore self)
val () = say (T.switch (fn main => (back := SOME main; T.prepare (T.new (fn n => reply (Int.toString (n + 1))), 41))))
val () = attempt (fn () => T.switch (fn self => T.prepare (T.prepend (self, fn () => raise Fail "prepended"), ())))

(* What `switch`'s argument does is seen afterwards, and a thread is entered only once. *)
val () = let val r = ref 0 in T.switch (fn self => (r := 7; T.prepare (self, ()))); say (Int.toString (!r)) end
val () = attempt (fn () => ignore (T.prepare (valOf (!back), "")))
val () = attempt (fn () => T.switch (fn _ => T.switch (fn _ => raise Match)))
val () = attempt (fn () => T.switch (fn _ => raise Fail "from the argument"))

fun depth () = case T.atomicState () of T.AtomicState.NonAtomic => "0" | T.AtomicState.Atomic n => Int.toString n
val () = say (depth () ^ T.atomically (fn () => depth () ^ T.atomically depth) ^ depth ())

(* Each thread has a stack of its own while the others run. *)
val queue : T.Runnable.t list ref = ref []
fun next () = case rev (!queue) of first :: rest => (queue := rev rest; first) | [] => raise Empty
fun yield () = T.switch (fn self => (queue := T.prepare (self, ()) :: !queue; next ()))
fun digits (_, 0) = []
  | digits (name, n) = (yield (); (name ^ Int.toString n) :: digits (name, n - 1) before yield ())
fun spawn name =
  queue := T.prepare (T.new (fn () => (say (concat (digits (name, 3))); T.switch (fn _ => next ()))), ()) :: !queue
val () = (app spawn ["a", "b"]; say (concat (digits ("main", 5))))

val () = T.switch (fn _ => T.prepare (T.new (fn () => ()), ())) handle _ => say "handled"
