(* Smooths a signal whose ends repeat. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun smooth (old, new) =
  let fun at i = Array.sub (old, Int.max (0, Int.min (i, Array.length old - 1)))
  in Array.modifyi (fn (i, _) => 0.25 * at (i - 1) + 0.5 * at i + 0.25 * at (i + 1)) new end

fun main () =
  let val (a, b) = (Array.tabulate (4000, fn i => real (i mod 17)), Array.array (4000, 0.0)) in
    for (0, 50000) (fn _ => (smooth (a, b); smooth (b, a)));
    show (trunc (Array.foldl op+ 0.0 a))
  end

val () = main ()
