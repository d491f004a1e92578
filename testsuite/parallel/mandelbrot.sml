(* Adds up escape times over the Mandelbrot set. Rows differ widely in cost. *)

val (size, limit) = (1300, 400)

fun escapeTime (cx, cy) =
  let
    fun loop (n, x, y) =
      if n = limit orelse x * x + y * y > 4.0 then n else loop (n + 1, x * x - y * y + cx, 2.0 * x * y + cy)
  in
    loop (0, 0.0, 0.0)
  end

fun coordinate (i, least) = least + 3.0 * real i / real size
fun sum f = ForkJoin.reducem op+ 0 (0, size) f

val total = sum (fn row => sum (fn column => escapeTime (coordinate (column, ~2.0), coordinate (row, ~1.5))))
val () = print (Int.toString total ^ "\n")
