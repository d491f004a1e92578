(* Floyd and Warshall's algorithm on an array of rows, which stores only sometimes. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val n = 200
    val d = Array.tabulate (n, fn _ => Array.array (n, 0))
    fun at (i, j) = Array.sub (Array.sub (d, i), j)
    fun set (i, j, x) = Array.update (Array.sub (d, i), j, x)
    fun solve r =
      (for (0, n) (fn i => for (0, n) (fn j => set (i, j, (i * 31 + j * j + r) mod 97 + 1)));
       for (0, n) (fn k => for (0, n) (fn i => for (0, n) (fn j =>
         let val through = at (i, k) + at (k, j) in if through < at (i, j) then set (i, j, through) else () end))))
  in
    for (0, 30) solve;
    show (Array.foldl (fn (row, sum) => Array.foldl op+ sum row) 0 d)
  end

val () = main ()
