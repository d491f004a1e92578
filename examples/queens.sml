(* Counts the ways to place eight queens on a chessboard so that none attacks another, and draws
   the first. A placement lists the queens' columns, latest row first. *)

val size = 8
val columns = List.tabulate (size, fn column => column)

fun isSafe placement column =
  let
    fun check (_, []) = true
      | check (distance, other :: rest) =
          other <> column andalso abs (other - column) <> distance andalso check (distance + 1, rest)
  in
    check (1, placement)
  end

fun extend placement = map (fn column => column :: placement) (List.filter (isSafe placement) columns)

fun placements 0 = [[]]
  | placements rows = List.concat (map extend (placements (rows - 1)))

fun draw queen = String.concatWith " " (map (fn column => if column = queen then "Q" else ".") columns)

val solutions = placements size
val () = app (fn queen => print (draw queen ^ "\n")) (hd solutions)
val () = print (Int.toString (length solutions) ^ " solutions\n")
