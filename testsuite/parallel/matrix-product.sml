(* Multiplies dense matrices of reals, a row to a task. The inner loop does not allocate. *)

val size = 1150

fun tabulate f =
  let val matrix = ForkJoin.alloc (size * size)
  in
    ForkJoin.parform (0, size * size) (fn i => Array.update (matrix, i, f (i div size, i mod size)));
    matrix
  end

fun for (low, high) f = if low < high then (f low; for (low + 1, high) f) else ()

fun multiply (a, b) =
  let
    val c = tabulate (fn _ => 0.0)
    fun addRow (i, k) =
      let val (factor, target, source) = (Array.sub (a, i * size + k), i * size, k * size)
      in
        for (0, size) (fn j =>
          Array.update (c, target + j, Array.sub (c, target + j) + factor * Array.sub (b, source + j)))
      end
  in
    ForkJoin.parfor 1 (0, size) (fn i => for (0, size) (fn k => addRow (i, k)));
    c
  end

val product = multiply (tabulate (fn (i, j) => real ((i + 2 * j) mod 7)), tabulate (fn (i, j) => real (i * j mod 5)))
val () = print (Int.toString (ForkJoin.reducem op+ 0 (0, size * size) (fn i => round (Array.sub (product, i)))) ^ "\n")
