(* Two-dimensional arrays. *)

open Array2

fun show label text = print (label ^ ": " ^ (text () handle e => "raises " ^ exnName e) ^ "\n")
fun digits v = Vector.foldr (fn (n, rest) => Int.toString n ^ rest) "" v
fun grid a = String.concatWith "/" (List.tabulate (nRows a, fn i => digits (row (a, i))))
fun nine () = tabulate RowMajor (3, 3, fn (i, j) => 3 * i + j + 1)
fun region (a, i, j, rows, columns) = {base = a, row = i, col = j, nrows = rows, ncols = columns}

fun move (i, j, toRow, toColumn) =
  let val a = nine ()
  in
    copy {src = region (a, i, j, SOME 2, SOME 2), dst = a, dst_row = toRow, dst_col = toColumn};
    grid a
  end

val () = show "column" (fn () => digits (column (nine (), 1)))
val () = show "a column does not wrap into the next row" (fn () =>
  Int.toString (sub (nine (), 0, 3)))
val () = show "ragged" (fn () => grid (fromList [[1, 2], [3]]))
val () = show "an area that overflows" (fn () =>
  grid (array (valOf Int.maxInt, valOf Int.maxInt, 0)))
val () = show "no columns" (fn () => grid (array (3, 0, 0)))
val () = show "by columns" (fn () =>
  fold ColMajor (fn (n, text) => text ^ Int.toString n) "" (nine ()))
val () = show "tabulate by columns" (fn () =>
  let val next = ref 0 in grid (tabulate ColMajor (2, 3, fn _ => (next := !next + 1; !next))) end)
val () = show "modify a region" (fn () =>
  let val a = nine () in modifyi RowMajor (fn (i, _, _) => i) (region (a, 1, 1, NONE, NONE)); grid a end)
val () = show "copy down over itself" (fn () => move (0, 0, 1, 1))
val () = show "copy up over itself" (fn () => move (1, 1, 0, 0))
val () = show "copy outside" (fn () => move (0, 0, 2, 0))
val () = show "characters" (fn () =>
  CharArray2.column (CharArray2.fromList (List.map explode ["ab", "cd"]), 1))

(* Equality is identity, whatever the elements are. *)
datatype picture = Picture of real Array2.array
fun same (left : 'a Array2.array, right) = left = right
val (grid, none) = (Array2.array (1, 1, 0.5), Array2.array (0, 0, not))
val () = print (String.concatWith " " (map Bool.toString
  [ grid = grid, grid = Array2.array (1, 1, 0.5), Picture grid = Picture grid, same (none, none)
  , none = Array2.array (0, 0, not), RealArray2.array (1, 1, 0.5) = RealArray2.array (1, 1, 0.5) ]) ^ "\n")
