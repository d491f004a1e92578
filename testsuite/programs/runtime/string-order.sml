(* Strings compare as their lists of characters do, wherever in a word they differ or end. *)
fun changed (length, at, c) = CharVector.tabulate (length, fn i => if i = at then c else #"m")

val strings =
  List.concat
    (map (fn n => [changed (n, ~1, #"m"), changed (n, n - 1, #"\000"), changed (n, n div 2, #"\255")])
       [0, 1, 7, 8, 9, 16, 24, 25, 40])

fun agrees (a, b) =
  let val order = List.collate Char.compare (explode a, explode b)
  in String.compare (a, b) = order andalso (a = b) = (order = EQUAL)
  end

val () = print (Bool.toString (List.all (fn a => List.all (fn b => agrees (a, b)) strings) strings) ^ "\n")
