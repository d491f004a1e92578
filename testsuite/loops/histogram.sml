(* Counts bytes in a table, and takes its running sums. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")
val text = CharVector.tabulate (10007, fn i => chr (32 + i * 31 mod 95))

fun main () =
  let val counts = Array.array (256, 0) in
    for (0, 30000) (fn _ =>
      (Array.modify (fn k => k mod 8) counts;
       CharVector.app (fn c => Array.update (counts, ord c, Array.sub (counts, ord c) + 1)) text;
       for (1, 256) (fn i => Array.update (counts, i, Array.sub (counts, i) + Array.sub (counts, i - 1)))));
    show (Array.sub (counts, 255))
  end

val () = main ()
