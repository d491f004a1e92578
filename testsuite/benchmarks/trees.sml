(* Builds complete binary trees of many sizes while one large tree stays alive: the collector. *)
datatype tree = Leaf | Node of tree * int * tree

fun build (0, _) = Leaf
  | build (depth, label) = Node (build (depth - 1, label + 1), label, build (depth - 1, label + 2))

fun weigh Leaf = 0
  | weigh (Node (left, label, right)) = weigh left + label mod 2 + weigh right

fun power 0 = 1
  | power n = 2 * power (n - 1)

fun main deepest =
  let
    val lasting = build (deepest, 0)
    fun repeat (0, _, total) = total
      | repeat (times, depth, total) = repeat (times - 1, depth, total + weigh (build (depth, times)))
    fun report depth = print (Int.toString (repeat (power (deepest + 3 - depth), depth, 0)) ^ "\n")
  in
    app report (List.tabulate (deepest div 2 - 1, fn i => 2 * i + 4));
    print (Int.toString (weigh lasting) ^ "\n")
  end

val () = main 20
