(* Weight-balanced trees, which every ordered map and set is made of. This is the part that compares
   no keys; `SearchTree` has the rest.

   A tree's weight is its size plus one, and neither side of a node weighs over 5/2 times the other.
   Hirai and Yamamoto ("Balancing weight-balanced trees", 2011) show that one rotation restores
   that, a double one if the inner grandchild weighs at least 3/2 of the outer. A node's weight is
   the sum of its sides', so an update need not load the side that it did not enter.

   Every traversal calls its function in the order of the keys. *)

structure BalancedTree =
struct
  val op + = Index.+
  val op - = Index.-
  val op * = Index.*

  datatype ('k, 'v) tree = Leaf | Node of int64 * ('k, 'v) tree * 'k * 'v * ('k, 'v) tree

  fun weight Leaf = 1
    | weight (Node (w, _, _, _, _)) = w

  fun outweighs (heavy, light) = 2 * heavy > 5 * light
  fun node (l, k, v, r) = Node (weight l + weight r, l, k, v, r)
  fun singleton (k, v) = Node (2, Leaf, k, v, Leaf)
  fun numItems tree = Index.fromIndex (weight tree - 1)

  fun isEmpty Leaf = true
    | isEmpty (Node _) = false

  (*@noinline*)
  fun rotateRight (w, l, k, v, r) =
    case l of
      Node (_, outer, lk, lv, inner as Node (wi, a, ik, iv, b)) =>
        if 2 * wi < 3 * weight outer then Node (w, outer, lk, lv, node (inner, k, v, r))
        else Node (w, node (outer, lk, lv, a), ik, iv, node (b, k, v, r))
    | Node (_, outer, lk, lv, Leaf) => Node (w, outer, lk, lv, node (Leaf, k, v, r))
    | Leaf => Node (w, l, k, v, r)

  (*@noinline*)
  fun rotateLeft (w, l, k, v, r) =
    case r of
      Node (_, inner as Node (wi, a, ik, iv, b), rk, rv, outer) =>
        if 2 * wi < 3 * weight outer then Node (w, node (l, k, v, inner), rk, rv, outer)
        else Node (w, node (l, k, v, a), ik, iv, node (b, rk, rv, outer))
    | Node (_, Leaf, rk, rv, outer) => Node (w, node (l, k, v, Leaf), rk, rv, outer)
    | Leaf => Node (w, l, k, v, r)

  (* A node from sides of known weights, of which the one named may be a step too heavy. *)
  (*@inline*)
  fun leftHeavy (wl, l, k, v, wr, r) =
    if outweighs (wl, wr) then rotateRight (wl + wr, l, k, v, r) else Node (wl + wr, l, k, v, r)

  (*@inline*)
  fun rightHeavy (wl, l, k, v, wr, r) =
    if outweighs (wr, wl) then rotateLeft (wl + wr, l, k, v, r) else Node (wl + wr, l, k, v, r)

  (* These two hang a lighter tree at its depth on one edge of a heavier one. *)
  fun joinRight (l as Node (wl, a, lk, lv, b), k, v, wr, r) =
        if outweighs (wl, wr) then
          rightHeavy (wl - weight b, a, lk, lv, weight b + wr, joinRight (b, k, v, wr, r))
        else Node (wl + wr, l, k, v, r)
    | joinRight (Leaf, k, v, wr, r) = Node (1 + wr, Leaf, k, v, r)

  fun joinLeft (wl, l, k, v, r as Node (wr, a, rk, rv, b)) =
        if outweighs (wr, wl) then
          leftHeavy (wl + weight a, joinLeft (wl, l, k, v, a), rk, rv, wr - weight a, b)
        else Node (wl + wr, l, k, v, r)
    | joinLeft (wl, l, k, v, Leaf) = Node (wl + 1, l, k, v, Leaf)

  (* A node from sides of any weights. *)
  (*@inline*)
  fun join (l, k, v, r) =
    let
      val (wl, wr) = (weight l, weight r)
    in
      if outweighs (wl, wr) then joinRight (l, k, v, wr, r)
      else if outweighs (wr, wl) then joinLeft (wl, l, k, v, r)
      else Node (wl + wr, l, k, v, r)
    end

  fun first Leaf = NONE
    | first (Node (_, Leaf, k, v, _)) = SOME (k, v)
    | first (Node (_, l, _, _, _)) = first l

  fun last Leaf = NONE
    | last (Node (_, _, k, v, Leaf)) = SOME (k, v)
    | last (Node (_, _, _, _, r)) = last r

  fun withoutFirst Leaf = Leaf
    | withoutFirst (Node (_, Leaf, _, _, r)) = r
    | withoutFirst (Node (w, l as Node (wl, _, _, _, _), k, v, r)) =
        rightHeavy (wl - 1, withoutFirst l, k, v, w - wl, r)

  fun append (Leaf, r) = r
    | append (l, r) =
        case first r of
          SOME (k, v) => join (l, k, v, withoutFirst r)
        | NONE => l

  fun joinSome (l, k, SOME v, r) = join (l, k, v, r)
    | joinSome (l, _, NONE, r) = append (l, r)

  fun foldli f seed tree =
    let
      fun walk (Leaf, result) = result
        | walk (Node (_, l, k, v, r), result) = walk (r, f (k, v, walk (l, result)))
    in
      walk (tree, seed)
    end

  fun foldri f seed tree =
    let
      fun walk (Leaf, result) = result
        | walk (Node (_, l, k, v, r), result) = walk (l, f (k, v, walk (r, result)))
    in
      walk (tree, seed)
    end

  fun appi f tree = foldli (fn (k, v, ()) => f (k, v)) () tree
  fun listKeys tree = foldri (fn (k, _, keys) => k :: keys) [] tree

  fun mapi f tree =
    let
      fun walk Leaf = Leaf
        | walk (Node (w, l, k, v, r)) = Node (w, walk l, k, f (k, v), walk r)
    in
      walk tree
    end

  (* Entries on their way into a tree, last first. *)
  datatype ('k, 'v) pile = Bottom | On of 'k * 'v * ('k, 'v) pile

  fun pileSome (k, SOME v, pile) = On (k, v, pile)
    | pileSome (_, NONE, pile) = pile

  fun fromPile pile =
    let
      fun measure (Bottom, w) = w
        | measure (On (_, _, pile), w) = measure (pile, w + 1)
      fun take (1, pile) = (Leaf, pile)
        | take (2, On (k, v, pile)) = (singleton (k, v), pile)
        | take (w, pile) =
            case take (Int64.quot (w, 2), pile) of
              (r, On (k, v, pile)) =>
                let val (l, pile) = take (w - weight r, pile) in (Node (w, l, k, v, r), pile) end
            | exhausted => exhausted
    in
      #1 (take (measure (pile, 1), pile))
    end

  fun mapPartiali f = fromPile o foldli (fn (k, v, pile) => pileSome (k, f (k, v), pile)) Bottom

  fun filteri keep tree = mapPartiali (fn (k, v) => if keep (k, v) then SOME v else NONE) tree

  fun existsi test tree =
    let
      fun walk Leaf = false
        | walk (Node (_, l, k, v, r)) = walk l orelse test (k, v) orelse walk r
    in
      walk tree
    end

  fun alli test tree = not (existsi (not o test) tree)

  (* A place in a tree: an entry, the subtree after it, and the place after that. *)
  datatype ('k, 'v) cursor = End | At of 'k * 'v * ('k, 'v) tree * ('k, 'v) cursor

  fun enter (Leaf, after) = after
    | enter (Node (_, l, k, v, r), after) = enter (l, At (k, v, r, after))

  fun start tree = enter (tree, End)
end
