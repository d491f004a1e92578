(* Counts knight's tours by backtracking, with an exception for every dead end. *)
exception Stuck

val leaps = [(1, 2), (2, 1), (2, ~1), (1, ~2), (~1, ~2), (~2, ~1), (~2, 1), (~1, 2)]

fun main side =
  let
    val visited = Array2.array (side, side, false)
    fun isOpen (row, column) = not (Array2.sub (visited, row, column)) handle Subscript => false
    fun tours (_, _, 0) = 1
      | tours (row, column, left) =
          case List.filter isOpen (map (fn (down, across) => (row + down, column + across)) leaps) of
            [] => raise Stuck
          | squares => foldl (fn (square, found) => found + visit (square, left - 1)) 0 squares
    and visit ((row, column), left) =
      ( Array2.update (visited, row, column, true)
      ; (tours (row, column, left) handle Stuck => 0) before Array2.update (visited, row, column, false) )
  in
    app (fn start => print (Int.toString (visit (start, side * side - 1)) ^ "\n"))
      [(0, 0), (0, 1), (0, 2), (1, 1), (2, 2)]
  end

val () = main 5
