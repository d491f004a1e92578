(* test: native *)
(* test: no-stress *)
(* test: runtime max-heap 100m *)
structure T = MLton.Thread

(* Each thread starts the next, and all wait until the last has started. *)
fun chain 0 = 0
  | chain n =
      1 + T.switch (fn waiting =>
        T.prepare (T.new (fn () => let val count = chain (n - 1) in T.switch (fn _ => T.prepare (waiting, count)) end), ()))

val () = print (Int.toString (chain 100000) ^ "\n")

(* A waiting thread does not keep the past of the one that it switched to. *)
val other : T.Runnable.t list ref = ref []
fun yield () = T.switch (fn self => hd (!other) before other := [T.prepare (self, ())])
fun spin 0 = () | spin n = (yield (); spin (n - 1))
val () = other := [T.prepare (T.new (fn () => while true do yield ()), ())]
val () = (spin 2000000; print "no leak\n")
