(* A dense matrix product whose inner loop updates a column. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

val n = 200
fun multiply (a, b, c : real array) =
  for (0, n) (fn k => for (0, n) (fn j => for (0, n) (fn i =>
    Array.update (c, i * n + j, Array.sub (c, i * n + j) + Array.sub (a, i * n + k) * Array.sub (b, k * n + j)))))

fun main () =
  let
    val a = Array.tabulate (n * n, fn i => real (i mod 7))
    val b = Array.tabulate (n * n, fn i => real (i mod 5) - 2.0)
    val c = Array.array (n * n, 0.0)
  in
    for (0, 70) (fn r => (Array.update (a, r, 1.0); multiply (a, b, c)));
    show (trunc (Array.foldl (fn (x, sum) => sum + abs x) 0.0 c))
  end

val () = main ()
