(* A checked dot product of integers, and their maximum. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val n = 3000
    val a = Array.tabulate (n, fn i => i mod 100 - 50)
    val b = Vector.tabulate (n, fn i => i mod 37)
    val total = ref 0
  in
    for (0, 350000) (fn r =>
      (Array.update (a, r mod n, r mod 90);
       total := Array.foldli (fn (i, x, sum) => sum + x * Vector.sub (b, i)) (!total mod 1000) a
                + Array.foldl Int.max 0 a));
    show (!total)
  end

val () = main ()
