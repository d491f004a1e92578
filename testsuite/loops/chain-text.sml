(* Counts the letters of a string by way of lists. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")
val text = CharVector.tabulate (10007, fn i => chr (32 + i * 31 mod 95))

fun letters limit = length (List.filter (fn c => c < limit) (map Char.toLower (explode text)))

fun main () =
  let val total = ref 0 in
    for (0, 310000) (fn r => total := !total + letters (chr (97 + r mod 26)));
    show (!total)
  end

val () = main ()
