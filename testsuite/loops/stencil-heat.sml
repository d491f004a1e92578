(* A five-point stencil on two-dimensional arrays of reals. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun relax (from, to) =
  for (1, Array2.nRows from - 1) (fn i => for (1, Array2.nCols from - 1) (fn j =>
    Array2.update (to, i, j, 0.25 * (Array2.sub (from, i - 1, j) + Array2.sub (from, i + 1, j)
                                     + Array2.sub (from, i, j - 1) + Array2.sub (from, i, j + 1)))))

fun main () =
  let
    fun plate () = Array2.tabulate Array2.RowMajor (130, 150, fn (i, j) => real (i * j mod 101))
    val (a, b) = (plate (), plate ())
  in
    for (0, 15000) (fn _ => (relax (a, b); relax (b, a)));
    show (trunc (Array2.fold Array2.RowMajor op+ 0.0 a))
  end

val () = main ()
