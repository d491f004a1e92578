(* Conway's game of life: a nine-point stencil on integers, with a choice. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

val n = 100
fun step (old, new) =
  for (1, n - 1) (fn i => for (1, n - 1) (fn j =>
    let
      fun at (di, dj) = Array2.sub (old, i + di, j + dj)
      val near = at (~1, ~1) + at (~1, 0) + at (~1, 1) + at (0, ~1) + at (0, 1) + at (1, ~1) + at (1, 0) + at (1, 1)
    in
      Array2.update (new, i, j, if near = 3 orelse near = 2 andalso at (0, 0) = 1 then 1 else 0)
    end))

fun main () =
  let
    val a = Array2.tabulate Array2.RowMajor (n, n, fn (i, j) => (i * i + j * 7 + i * j) mod 3 mod 2)
    val b = Array2.array (n, n, 0)
  in
    for (0, 20000) (fn _ => (step (a, b); step (b, a)));
    show (Array2.fold Array2.RowMajor op+ 0 a)
  end

val () = main ()
