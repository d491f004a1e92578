(* Maps, sets and heaps against lists. *)

val keys = upTo 70
fun keysWhere test = List.filter test keys

(* Sizes differ enough for both ways of combining two trees. *)
fun someKeys () = randomList (List.nth ([1, 8, 120], below 3), length keys)

local
  structure S = IntBinarySet
  fun round () =
    let
      val (xs, ys, k) = (someKeys (), someKeys (), below 70)
      val (a, b) = (S.fromList xs, S.addList (S.empty, ys))
      val (inA, inB) = (has xs, has ys)
      val (xs, ys) = (keysWhere inA, keysWhere inB)
      fun is name (set, test) =
        equal name ((S.toList set, S.numItems set), (keysWhere test, length (keysWhere test)))
    in
      is "add" (S.add (a, k), fn x => inA x orelse x = k);
      is "subtract" (S.subtract (a, k), fn x => inA x andalso x <> k);
      is "subtractList" (S.subtractList (a, ys), fn x => inA x andalso not (inB x));
      is "union" (S.union (a, b), fn x => inA x orelse inB x);
      is "intersection" (S.intersection (a, b), fn x => inA x andalso inB x);
      is "difference" (S.difference (a, b), fn x => inA x andalso not (inB x));
      is "combineWith" (S.combineWith (fn (_, p, q) => p <> q) (a, b), fn x => inA x <> inB x);
      is "filter" (S.filter isOdd a, fn x => inA x andalso isOdd x);
      is "partition" (#2 (S.partition isOdd a), fn x => inA x andalso not (isOdd x));
      is "map" (S.map (fn x => x div 2) a, fn x => inA (2 * x) orelse inA (2 * x + 1));
      equal "delete" (raised (fn () => S.delete (a, k)), if inA k then "nothing" else "NotFound");
      equal "member" (S.member (a, k), inA k);
      equal "isSubset" (S.isSubset (a, b), List.all inB xs);
      check "isSubset of a union" (S.isSubset (a, S.union (b, a)));
      equal "disjoint" (S.disjoint (a, b), not (List.exists inB xs));
      equal "equal" (S.equal (a, b), xs = ys);
      equal "compare" (S.compare (a, b), List.collate Int.compare (xs, ys));
      equal "find" (S.find isOdd a, List.find isOdd xs);
      equal "foldl" (S.foldl op :: [] a, rev xs);
      equal "app" (visited (fn f => S.app f a), xs);
      if null xs then equal "minItem" (raised (fn () => S.minItem a), "Empty")
      else equal "extremes" ((S.minItem a, S.maxItem a), (hd xs, List.last xs))
    end
in
  val () = (times (40, round); report "sets")
end

local
  structure M = IntRedBlackMap
  fun random () =
    let val (xs, offset) = (someKeys (), below 2)
    in ( foldl (fn (k, map) => M.insert (map, k, k + offset)) M.empty xs
       , fn k => if has xs k then SOME (k + offset) else NONE )
    end
  fun entries model = List.mapPartial (fn k => Option.map (fn v => (k, v)) (model k)) keys
  fun is name (map, model) = equal name (M.listItemsi map, entries model)
  fun mix (v, w) = 100 * v + w
  fun both (SOME v, SOME w) = SOME (mix (v, w))
    | both _ = NONE
  fun either (v, NONE) = v
    | either (NONE, w) = w
    | either values = both values
  fun round () =
    let
      val ((a, f), (b, g), k) = (random (), random (), below 70)
      fun visits traverse = visited (fn see => ignore (traverse (fn (k, _) => (see k; true)) a))
    in
      is "insertWith"
        (M.insertWith mix (a, k, 5), fn x => if x = k then either (f x, SOME 5) else f x);
      is "unionWith" (M.unionWith mix (a, b), fn x => either (f x, g x));
      is "intersectWith" (M.intersectWith mix (a, b), fn x => both (f x, g x));
      is "mergeWith" (M.mergeWith #2 (a, b), g);
      is "filter" (M.filter isOdd a, Option.mapPartial (Option.filter isOdd) o f);
      is "mapi" (M.mapi mix a, fn x => both (SOME x, f x));
      (case M.findAndRemove (a, k) of
         SOME (rest, v) => (is "remove" (rest, fn x => if x = k then NONE else f x); equal "value" (SOME v, f k))
       | NONE => equal "absent" ((f k, raised (fn () => M.remove (a, k))), (NONE, "NotFound")));
      equal "find" ((M.find (a, k), M.inDomain (a, k)), (f k, isSome (f k)));
      equal "firsti" (M.firsti a, List.find (fn _ => true) (entries f));
      equal "equiv" (M.equiv op = (a, b), entries f = entries g);
      equal "extends" (M.extends op = (a, b), List.all (has (entries f)) (entries g));
      equal "order of visits" (visits M.filteri, M.listKeys a)
    end
in
  val () = (times (40, round); report "maps")
end

(* No search goes deeper than the balance allows, however the set was made. *)
local
  val comparisons = ref 0
  structure S =
    SplaySetFn (type ord_key = int fun compare keys = (comparisons := !comparisons + 1; Int.compare keys))
  fun isShallow set =
    let val deepest = Math.ln (real (S.numItems set + 1)) / Math.ln 1.4
    in
      S.all (fn x => (comparisons := 0; S.member (set, x)) andalso real (!comparisons) <= deepest) set
    end
  val all = upTo 300
  val ascending = S.addList (S.empty, all)
in
  val () = check "ascending" (isShallow ascending)
  val () = check "descending" (isShallow (S.addList (S.empty, rev all)))
  val () = check "unions" (isShallow (foldl S.union S.empty (map S.singleton all)))
  val () =
    check "removals"
      (isShallow (S.subtractList (ascending, List.filter (fn x => x mod 16 > 0) all)))
  val () = report "balance"
end

local
  structure Q =
    LeftPriorityQFn (type priority = int type item = int val compare = Int.compare fun priority x = x)
  fun drain queue = case Q.next queue of SOME (x, rest) => x :: drain rest | NONE => []
  fun round () =
    let
      val (xs, ys) = (randomList (15, 20), randomList (15, 20))
      val (queue, model) =
        (Q.merge (Q.fromList xs, foldl Q.insert Q.empty ys), insertionSort ~ (xs @ ys))
    in
      equal "drain" ((drain queue, Q.numItems queue), (model, length model));
      equal "delete" (drain (Q.delete (queue, isOdd)), List.filter (not o isOdd) model);
      equal "findAndRemove"
        ( Option.map (fn (x, rest) => (x, insertionSort ~ (x :: drain rest))) (Q.findAndRemove (queue, isOdd))
        , Option.map (fn x => (x, model)) (List.find isOdd model) )
    end
in
  val () = (times (20, round); report "priority queues")
end

local
  structure I =
    IntervalSetFn
      (type point = int
       val compare = Int.compare
       val (minPt, maxPt) = (0, 69)
       fun succ n = Int.min (n + 1, maxPt)
       fun pred n = Int.max (n - 1, minPt)
       fun isSucc (a, b) = a + 1 = b)
  fun round () =
    let
      val (xs, ys, low) = (someKeys (), someKeys (), below 60)
      val (a, b) = (I.fromList xs, foldl I.add' I.empty ys)
      fun is name (set, test) =
        equal name
          ( (I.toList set, map #1 (I.intervals set))
          , (keysWhere test, keysWhere (fn x => test x andalso (x = 0 orelse not (test (x - 1))))) )
    in
      is "union" (I.union (a, b), has (xs @ ys));
      is "intersect" (I.intersect (a, b), fn x => has xs x andalso has ys x);
      is "complement" (I.complement a, not o has xs);
      is "addInt"
        (I.addInt (a, (low, low + 10)), fn x => has xs x orelse low <= x andalso x <= low + 10);
      is "filter" (I.filter (fn x => x < low) a, fn x => has xs x andalso x < low);
      equal "member" ((I.member (a, low), I.exists (fn x => x = low) a), (has xs low, has xs low));
      equal "isSubset" (I.isSubset (a, b), List.all (has ys) xs)
    end
in
  val () = (times (12, round); report "interval sets")
end

local
  structure G = GraphSCCFn (type ord_key = int val compare = Int.compare)
  val edges = fn 1 => [2, 5, 6] | 2 => [3, 9] | 3 => [4] | 4 => [2] | 9 => [2] | 5 => [5] | _ => []
  val show = fn G.SIMPLE n => ints [n] | G.RECURSIVE nodes => "[" ^ ints nodes ^ "]"
in
  val () = say (String.concatWith " " (map show (G.topOrder' {roots = [1, 7, 8], follow = edges})))
end

local
  open SplayTree
  fun contents SplayNil = []
    | contents (SplayObj {left, value, right}) = contents left @ value :: contents right
  fun leaf n = SplayObj {left = SplayNil, value = n, right = SplayNil}
  fun seek (key, tree) =
    case splay (fn value => Int.compare (value, key), tree) of
      (EQUAL, found as SplayObj {value, ...}) =>
        (equal "splay" ((value, contents found), (key, keys)); found)
    | _ => (check "splay" false; tree)
in
  val _ =
    foldl seek (foldl (fn (n, tree) => join (tree, leaf n)) SplayNil keys) (upTo 5 @ someKeys ())
  val () = report "splay trees"
end
