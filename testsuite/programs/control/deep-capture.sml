(* test: native *)
(* test: no-stress *)
(* test: runtime max-heap 200m *)
(* Copying the whole stack at each capture would take hours here, and keeping each would fill the heap. *)
structure C = MLton.Cont

fun spin (0, total) = total
  | spin (n, total) = spin (n - 1, total + C.callcc (fn k => if n mod 2 = 0 then C.throw (k, 1) else 2))

fun under 0 = spin (3000000, 0)
  | under depth = 1 + under (depth - 1)

fun tail 0 = "done\n"
  | tail n = C.callcc (fn _ => tail (n - 1))

val () = print (Int.toString (under 500000) ^ "\n")
val () = print (tail 5000000)
