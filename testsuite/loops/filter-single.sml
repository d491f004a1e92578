(* A three-tap filter on single-precision reals, clamped, in top-level arrays. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

val n = 3001
val input = Array.tabulate (n, fn i => Real32.fromInt (i mod 17))
val output = Array.array (n, 0.0 : Real32.real)

fun smooth (from, to) =
  for (1, n - 1) (fn i =>
    let val y : Real32.real = 0.25 * Array.sub (from, i - 1) + 0.75 * Array.sub (from, i) + 0.25 * Array.sub (from, i + 1)
    in Array.update (to, i, if y > 100.0 then 1.0 else y) end)

fun main () =
  (for (0, 250000) (fn _ => (smooth (input, output); smooth (output, input)));
   show (Real32.trunc (Array.foldl op+ 0.0 input)))

val () = main ()
