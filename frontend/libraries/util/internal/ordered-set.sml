(* A set is a tree whose values are `()`, which the compiler does not store. *)

functor OrderedSet (Key : ORD_KEY) :> ORD_SET where type Key.ord_key = Key.ord_key =
struct
  structure Key = Key
  structure Tree = SearchTree (Key)
  open Tree

  type item = Key.ord_key
  type set = (item, unit) tree

  val empty = Leaf
  fun singleton item = Tree.singleton (item, ())
  fun add (set, item) = insert (set, item, ())
  fun add' (item, set) = add (set, item)
  fun addList (set, items) = List.foldl add' set items

  (* Of equal items the last is kept, as by `addList`. *)
  fun fromList items =
    fromPile
      (List.foldl (fn (item, pile) => On (item, (), pile)) Bottom
         (ListMergeSort.uniqueSort Key.compare (rev items)))

  fun subtract (set : set, item) = #1 (extract (ignore, ignore) (set, item))
  fun subtract' (item, set) = subtract (set, item)
  fun subtractList (set, items) = List.foldl subtract' set items
  fun delete arguments = #1 (remove arguments)

  val member = inDomain
  fun minItem set = case first set of SOME (item, ()) => item | NONE => raise Empty
  fun maxItem set = case last set of SOME (item, ()) => item | NONE => raise Empty
  val toList = listKeys
  val listItems = listKeys

  fun equal sets = equiv (fn _ => true) sets
  fun compare sets = collate (fn _ => EQUAL) sets
  fun isSubset (small, large) = extends (fn _ => true) (large, small)

  fun disjoint (one : set, other : set) =
    allBeside (fn ((), found) => not (isSome found))
      (if weight one < weight other then (one, other) else (other, one))

  fun union sets = unionWithi ignore sets
  fun intersection sets = intersectWithi ignore sets

  fun combineWith keep =
    mergeWithi (fn (item, one, other) =>
      if keep (item, isSome one, isSome other) then SOME () else NONE)

  fun app f = appi (fn (item, ()) => f item)
  fun foldl f = foldli (fn (item, (), result) => f (item, result))
  fun foldr f = foldri (fn (item, (), result) => f (item, result))
  fun filter f = filteri (fn (item, ()) => f item)
  fun exists f = existsi (fn (item, ()) => f item)
  fun all f = alli (fn (item, ()) => f item)
  fun map f set = fromList (List.map f (toList set))
  fun mapPartial f set = fromList (List.mapPartial f (toList set))

  fun partition test set =
    let
      fun walk Leaf = (Leaf, Leaf)
        | walk (Node (_, l, item, (), r)) =
            case (walk l, test item, walk r) of
              ((yes, no), true, (yes', no')) => (join (yes, item, (), yes'), append (no, no'))
            | ((yes, no), false, (yes', no')) => (append (yes, yes'), join (no, item, (), no'))
    in
      walk set
    end

  fun find test set =
    let
      fun walk Leaf = NONE
        | walk (Node (_, l, item, (), r)) =
            case walk l of
              NONE => if test item then SOME item else walk r
            | found => found
    in
      walk set
    end
end
