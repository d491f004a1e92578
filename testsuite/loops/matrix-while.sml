(* A dense matrix product by while loops, which reads all three matrices in the inner one. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun multiply (n, a : real array, b, c) =
  let val (i, j, k) = (ref 0, ref 0, ref 0) in
    while !k < n do
      (i := 0;
       while !i < n do
         (j := 0;
          while !j <= n - 1 do
            (Array.update (c, !i * n + !j,
               Array.sub (c, !i * n + !j) + Array.sub (a, !i * n + !k) * Array.sub (b, !k * n + !j));
             j := !j + 1);
          i := !i + 1);
       k := !k + 1)
  end

fun main () =
  let
    val n = 203
    val a = Array.tabulate (n * n, fn i => real (i mod 7))
    val b = Array.tabulate (n * n, fn i => real (i mod 5) - 2.0)
    val c = Array.array (n * n, 0.0)
  in
    for (0, 120) (fn r => (Array.update (a, r, 1.0); multiply (n, a, b, c)));
    show (trunc (Array.foldl (fn (x, sum) => sum + abs x) 0.0 c))
  end

val () = main ()
