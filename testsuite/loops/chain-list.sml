(* A fold of a map of a filter of a tabulated list. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun round r =
  foldl op+ 0 (map (fn x => x * 3 + r) (List.filter (fn x => x mod 4 <> 1) (List.tabulate (5000, fn i => i + r))))

fun main () =
  let val total = ref 0 in
    for (0, 300000) (fn r => total := (!total + round (r mod 20000)) mod 1000003);
    show (!total)
  end

val () = main ()
