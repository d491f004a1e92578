signature MATCH_TREE =
sig
  datatype 'a match_tree = Match of 'a * 'a match_tree list

  val root : 'a match_tree -> 'a
  val nth : 'a match_tree * int -> 'a
  val num : 'a match_tree -> int
  val find : ('a -> bool) -> 'a match_tree -> 'a option
  val app : ('a -> unit) -> 'a match_tree -> unit
  val map : ('a -> 'b) -> 'a match_tree -> 'b match_tree
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a match_tree -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a match_tree -> 'b
end

structure MatchTree :> MATCH_TREE =
struct
  datatype 'a match_tree = Match of 'a * 'a match_tree list

  fun prepend (Match (x, inner), rest) = x :: List.foldr prepend rest inner
  fun preorder tree = prepend (tree, [])

  fun root (Match (x, _)) = x
  fun nth (tree, i) = List.nth (preorder tree, i)
  fun num tree = length (preorder tree) - 1
  fun find test = List.find test o preorder
  fun app f = List.app f o preorder
  fun map f (Match (x, inner)) = Match (f x, List.map (map f) inner)
  fun foldl f seed = List.foldl f seed o preorder
  fun foldr f seed = List.foldr f seed o preorder
end
