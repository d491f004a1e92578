(* String.map, and counting with CharVector.foldl. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")
val text = CharVector.tabulate (10007, fn i => chr (32 + i * 31 mod 95))

fun count c = CharVector.foldl (fn (d, n) => if c = d then n + 1 else n) 0

fun main () =
  let val total = ref 0 in
    for (0, 400000) (fn r => total := !total + count (chr (65 + r mod 26)) (String.map Char.toUpper text));
    show (!total)
  end

val () = main ()
