(* Tabulates a function of the index, and zips two vectors of reals. *)
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val n = 2000
    fun round (r, total) =
      let
        val xs = Vector.tabulate (n, fn i => real (i + r) * 0.001)
        val ys = Vector.mapi (fn (i, x) => (x * 0.5 + 1.0) * x + Math.sqrt (Vector.sub (xs, n - 1 - i))) xs
      in if r = 0 then total else round (r - 1, total + Vector.sub (ys, r mod n)) end
  in
    show (trunc (round (100000, 0.0)))
  end

val () = main ()
