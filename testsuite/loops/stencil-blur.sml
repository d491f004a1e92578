(* The mean of nine 32-bit integers, as loops over the offsets. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

val n = 256
fun blur (old : Int32.int array, new) =
  for (1, n - 1) (fn y => for (1, n - 1) (fn x =>
    let val sum = ref 0 in
      for (~1, 2) (fn dy => for (~1, 2) (fn dx => sum := !sum + Array.sub (old, (y + dy) * n + x + dx)));
      Array.update (new, y * n + x, !sum div 9)
    end))

fun main () =
  let
    val a = Array.tabulate (n * n, fn i => Int32.fromInt (i * 7 mod 256))
    val b = Array.array (n * n, 0)
  in
    for (0, 3000) (fn _ => (blur (a, b); blur (b, a)));
    show (Array.foldl (fn (x, sum) => sum + Int32.toInt x) 0 a)
  end

val () = main ()
