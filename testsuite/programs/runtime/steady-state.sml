(* test: optimised *) (* test: runtime max-heap 48m *)
(* Allocates twenty times the heap's limit, and every list lives long enough to be promoted. *)
val window = Array.array (400, [] : int list)

fun upTo (0, items) = items
  | upTo (n, items) = upTo (n - 1, n :: items)

fun churn 40000 = ()
  | churn round = (Array.update (window, round mod 400, upTo (1000, [round])); churn (round + 1))

val () = churn 0
val () = print (Int.toString (Array.foldl (fn (items, sum) => foldl op+ sum items) 0 window) ^ "\n")
