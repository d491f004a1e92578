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
