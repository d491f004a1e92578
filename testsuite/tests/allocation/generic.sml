(* A sort, a map made by a functor and a fold, all polymorphic. monomorphic.sml is the same program
   written at the types that it uses. *)

fun fold f total [] = total
  | fold f total (x :: rest) = fold f (f (x, total)) rest

fun build (count, f) =
  let fun loop (0, items) = items | loop (n, items) = loop (n - 1, f n :: items)
  in loop (count, [])
  end

fun sort less =
  let
    fun merge ([], ys) = ys
      | merge (xs, []) = xs
      | merge (xs as x :: moreXs, ys as y :: moreYs) =
          if less (y, x) then y :: merge (xs, moreYs) else x :: merge (moreXs, ys)
    fun split ([], left, right) = (left, right)
      | split (x :: rest, left, right) = split (rest, right, x :: left)
    fun run [] = []
      | run (single as [_]) = single
      | run items = let val (left, right) = split (items, [], []) in merge (run left, run right) end
  in
    run
  end

functor Map (Key : sig type t val less : t * t -> bool end) :>
  sig
    type 'a map
    val empty : 'a map
    val insert : 'a map * Key.t * 'a -> 'a map
    val find : 'a map * Key.t * 'a -> 'a
  end =
struct
  datatype 'a map = Leaf | Node of 'a map * Key.t * 'a * 'a map
  val empty = Leaf
  fun insert (Leaf, key, value) = Node (Leaf, key, value, Leaf)
    | insert (Node (left, k, v, right), key, value) =
        if Key.less (key, k) then Node (insert (left, key, value), k, v, right)
        else if Key.less (k, key) then Node (left, k, v, insert (right, key, value))
        else Node (left, key, value, right)
  fun find (Leaf, _, default) = default
    | find (Node (left, k, v, right), key, default) =
        if Key.less (key, k) then find (left, key, default)
        else if Key.less (k, key) then find (right, key, default)
        else v
end

structure IntMap = Map (struct type t = int val less = op < end)

val count = 20000
val keys = build (count, fn n => n * 7919 mod 10007)
val points = build (count, fn n => (real n, real (n mod 17)))
val first = hd (sort op < keys)
val (nearest, _) = hd (sort (fn ((_, a : real), (_, b)) => a < b) points)
val halves = fold (fn (key, map) => IntMap.insert (map, key, real key / 2.0)) IntMap.empty keys
val squares = fold (fn (key, map) => IntMap.insert (map, key, key * key)) IntMap.empty keys
val found =
  fold (fn (key, sum) => sum + IntMap.find (halves, key, 0.0) + real (IntMap.find (squares, key, 0))) 0.0 keys
val (xs, ys) = fold (fn ((x, y), (xs, ys)) => (xs + x, ys + y)) (0.0, 0.0) points

val () = print (Int.toString (first + floor (nearest + found + xs + ys)) ^ "\n")
