(* The operations on balanced trees that compare keys.

   `merge` splits one tree at the root of the other, and takes O(m log (n / m + 1)) steps for sizes
   m <= n (Blelloch, Ferizovic and Sun, "Just join for parallel ordered sets", 2016). Of two
   equal keys in two trees the first tree's is kept, whereas an insertion keeps the new one. *)

functor SearchTree (Key : ORD_KEY) =
struct
  open BalancedTree

  fun find (Leaf, _) = NONE
    | find (Node (_, l, k, v, r), key) =
        case Key.compare (key, k) of
          LESS => find (l, key)
        | GREATER => find (r, key)
        | EQUAL => SOME v

  fun inDomain (Leaf, _) = false
    | inDomain (Node (_, l, k, _, r), key) =
        case Key.compare (key, k) of
          LESS => inDomain (l, key)
        | GREATER => inDomain (r, key)
        | EQUAL => true

  fun lookup (Leaf, _) = raise LibBase.NotFound
    | lookup (Node (_, l, k, v, r), key) =
        case Key.compare (key, k) of
          LESS => lookup (l, key)
        | GREATER => lookup (r, key)
        | EQUAL => v

  (*@inline*)
  fun insertWithi combine (tree, key, value) =
    let
      fun into Leaf = singleton (key, value)
        | into (Node (w, l, k, v, r)) =
            case Key.compare (key, k) of
              LESS =>
                let val (wr, l) = (w - weight l, into l) in leftHeavy (weight l, l, k, v, wr, r) end
            | GREATER =>
                let val (wl, r) = (w - weight r, into r)
                in rightHeavy (wl, l, k, v, weight r, r) end
            | EQUAL => Node (w, l, key, combine (key, v, value), r)
    in
      into tree
    end

  fun insert (tree, key, value) = insertWithi #3 (tree, key, value)

  (* The tree without `key`, and what `present` makes of its value, or else `absent ()`. *)
  (*@inline*)
  fun extract (present, absent) (tree, key) =
    let
      fun from Leaf = (Leaf, absent ())
        | from (Node (w, l, k, v, r)) =
            case Key.compare (key, k) of
              LESS =>
                let val (wr, (l, result)) = (w - weight l, from l)
                in (rightHeavy (weight l, l, k, v, wr, r), result) end
            | GREATER =>
                let val (wl, (r, result)) = (w - weight r, from r)
                in (leftHeavy (wl, l, k, v, weight r, r), result) end
            | EQUAL => (append (l, r), present v)
    in
      from tree
    end

  fun remove arguments = extract (fn v => v, fn () => raise LibBase.NotFound) arguments

  (* The entries before `key`, its value, and the entries after it. *)
  fun split (Leaf, _) = (Leaf, NONE, Leaf)
    | split (tree as Node (_, l, k, v, r), key) =
        case Key.compare (key, k) of
          LESS =>
            (case split (l, key) of
               (Leaf, NONE, _) => (Leaf, NONE, tree)
             | (below, found, above) => (below, found, join (above, k, v, r)))
        | GREATER =>
            (case split (r, key) of
               (_, NONE, Leaf) => (tree, NONE, Leaf)
             | (below, found, above) => (join (l, k, v, below), found, above))
        | EQUAL => (l, SOME v, r)

  (* `onlyFirst` and `onlySecond` make the result for a subtree that the other tree has no key near,
     and `entry` for one entry of the first tree. *)
  (*@inline*)
  fun merge {onlyFirst, onlySecond, entry} trees =
    let
      fun walk (one, Leaf) = onlyFirst one
        | walk (Leaf, other) = onlySecond other
        | walk (Node (_, l, k, v, r), other) =
            let val (below, found, above) = split (other, k)
            in joinSome (walk (l, below), k, entry (k, v, found), walk (r, above)) end
    in
      walk trees
    end

  fun unionWithi combine trees =
    merge
      { onlyFirst = fn tree => tree
      , onlySecond = fn tree => tree
      , entry = fn (k, v, SOME v') => SOME (combine (k, v, v')) | (_, v, NONE) => SOME v }
      trees

  (* Whether looking up each key of one tree in another takes fewer steps than walking both. *)
  fun isTinyBeside (small, large) = 16 * weight small < weight large

  (* Folds over the entries of `one`, each with the value of its key in `other`, while `goesOn`. *)
  (*@inline*)
  fun foldBeside (f, goesOn) seed (one, other) =
    let
      fun alone (End, result) = result
        | alone (At (k, v, r, after), result) =
            if goesOn result then alone (enter (r, after), f (k, v, find (other, k), result))
            else result

      fun both (here as At (k, v, r, after), there as At (k', v', r', after'), result) =
            if not (goesOn result) then result
            else
              (case Key.compare (k, k') of
                 LESS => both (enter (r, after), there, f (k, v, NONE, result))
               | GREATER => both (here, enter (r', after'), result)
               | EQUAL => both (enter (r, after), enter (r', after'), f (k, v, SOME v', result)))
        | both (End, _, result) = result
        | both (At (k, v, r, after), End, result) =
            if goesOn result then both (enter (r, after), End, f (k, v, NONE, result)) else result
    in
      if isTinyBeside (one, other) then alone (start one, seed)
      else both (start one, start other, seed)
    end

  (* As `merge`, where no key that only the second tree has is kept. *)
  (*@inline*)
  fun sift (onlyFirst, entry) (one, other) =
    if isTinyBeside (other, one) then
      merge {onlyFirst = onlyFirst, onlySecond = fn _ => Leaf, entry = entry} (one, other)
    else
      let fun keep (k, v, found, pile) = pileSome (k, entry (k, v, found), pile)
      in fromPile (foldBeside (keep, fn _ => true) Bottom (one, other)) end

  fun intersectWithi combine trees =
    sift (fn _ => Leaf, fn (k, v, found) => Option.map (fn v' => combine (k, v, v')) found) trees

  fun difference trees =
    sift (fn tree => tree, fn (_, v, found) => if isSome found then NONE else SOME v) trees

  fun mergeWithi combine trees =
    merge
      { onlyFirst = mapPartiali (fn (k, v) => combine (k, SOME v, NONE))
      , onlySecond = mapPartiali (fn (k, v) => combine (k, NONE, SOME v))
      , entry = fn (k, v, found) => combine (k, SOME v, found) }
      trees

  fun collate compare (one, other) =
    let
      fun walk (End, End) = EQUAL
        | walk (End, At _) = LESS
        | walk (At _, End) = GREATER
        | walk (At (k, v, r, after), At (k', v', r', after')) =
            case (case Key.compare (k, k') of EQUAL => compare (v, v') | order => order) of
              EQUAL => walk (enter (r, after), enter (r', after'))
            | order => order
    in
      walk (start one, start other)
    end

  fun equiv same (one, other) =
    weight one = weight other
    andalso collate (fn values => if same values then EQUAL else LESS) (one, other) = EQUAL

  fun allBeside test trees =
    foldBeside (fn (_, v, found, _) => test (v, found), fn holds => holds) true trees

  fun extends test (large, small) =
    weight small <= weight large
    andalso allBeside (fn (v, SOME v') => test (v', v) | (_, NONE) => false) (small, large)
end
