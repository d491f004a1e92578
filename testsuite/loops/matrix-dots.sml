(* A dense matrix product whose inner loop is a sum down a column. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun multiply (n, a, b, c) =
  for (0, n) (fn i => for (0, n) (fn j =>
    let
      fun dot (k, sum : real) =
        if k = n then sum
        else dot (k + 1, sum + Array.sub (a, i * n + k) * Array.sub (b, k * n + j))
    in Array.update (c, i * n + j, dot (0, 0.0)) end))

fun main () =
  let
    val n = 203
    val a = Array.tabulate (n * n, fn i => real (i mod 7))
    val b = Array.tabulate (n * n, fn i => real (i mod 5) - 2.0)
    val c = Array.array (n * n, 0.0)
  in
    for (0, 100) (fn r => (Array.update (a, r, 1.0); multiply (n, a, b, c)));
    show (trunc (Array.foldl (fn (x, sum) => sum + abs x) 0.0 c))
  end

val () = main ()
