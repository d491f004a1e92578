(* Counts the placements of queens, with a parallel loop for every row: an uneven tree of tiny tasks. *)

val size = 13

fun isSafe (column, placed) =
  let
    fun check (_, []) = true
      | check (distance, other :: rest) =
          other <> column andalso abs (other - column) <> distance andalso check (distance + 1, rest)
  in
    check (1, placed)
  end

fun solutions (row, placed) =
  if row = size then 1
  else
    ForkJoin.reducem op+ 0 (0, size) (fn column =>
      if isSafe (column, placed) then solutions (row + 1, column :: placed) else 0)

val () = print (Int.toString (solutions (0, [])) ^ "\n")
