(* The comparisons that follow from `<` and `<=` in a total order. *)

functor Ordered (type t val less : t * t -> bool val lessOrEqual : t * t -> bool) =
struct
  val op < = less
  val op <= = lessOrEqual
  fun x > y = y < x
  fun x >= y = y <= x
  fun compare (x, y) = if x < y then LESS else if y < x then GREATER else EQUAL
  fun min (x, y) = if x < y then x else y
  fun max (x, y) = if x < y then y else x
end
