(* test: optimised *) (* test: runtime max-stack 1m max-heap 8m *)
(* Tail calls take no space, whether the callee is known or not and however many arguments it has. *)
val next : (int * int * int * int * int * int * int * int * real -> int) ref = ref (fn _ => 0)

fun known (0, a, _, _, _, _, _, _, x) = a + Real.round x
  | known (n, a, b, c, d, e, f, g, x) = !next (n - 1, b, c, d, e, f, g, a, x + 1.0)

val () = next := (fn (n, a, b, c, d, e, f, g, x) => known (n, a, b, c, d, e, f, g, x))
val () = print (Int.toString (known (10000000, 1, 2, 3, 4, 5, 6, 7, 0.0)) ^ "\n")
