(* Averages two rows of pixels, and sums the bytes as integers. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val n = 8191
    val a = Word8Array.tabulate (n, Word8.fromInt)
    val b = Word8Array.tabulate (n, fn i => Word8.fromInt (i * 13))
    fun blend (i, x) = Word8.fromInt ((Word8.toInt x + Word8.toInt (Word8Array.sub (b, i)) + 1) div 2) + 0w3
    val total = ref 0
  in
    for (0, 200000) (fn _ =>
      (Word8Array.modifyi blend a; total := Word8Array.foldl (fn (x, sum) => sum + Word8.toInt x) (!total mod 1000) a));
    show (!total)
  end

val () = main ()
