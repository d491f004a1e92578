(* Mostly collects: builds large trees, and keeps the last few. *)

datatype tree = Leaf | Node of tree * int * tree

fun both (depth, left, right) = if depth < 8 then (left (), right ()) else ForkJoin.par (left, right)

fun build (0, _) = Leaf
  | build (depth, key) =
      let val (left, right) = both (depth, fn () => build (depth - 1, 2 * key), fn () => build (depth - 1, 2 * key + 1))
      in Node (left, key, right)
      end

fun sum (_, Leaf) = 0
  | sum (depth, Node (left, key, right)) =
      let val (a, b) = both (depth, fn () => sum (depth - 1, left), fn () => sum (depth - 1, right))
      in a + key + b
      end

val (depth, rounds) = (19, 28)
val kept = Array.array (4, Leaf)
val () = app (fn round => Array.update (kept, round mod 4, build (depth, round))) (List.tabulate (rounds, fn i => i))
val () = Array.app (fn tree => print (Int.toString (sum (depth, tree)) ^ "\n")) kept
