signature INTERVAL_DOMAIN =
sig
  type point

  val compare : point * point -> order
  val succ : point -> point
  val pred : point -> point
  val isSucc : point * point -> bool
  val minPt : point
  val maxPt : point
end

signature INTERVAL_SET =
sig
  structure D : INTERVAL_DOMAIN
  type item = D.point
  type interval = item * item
  type set

  val empty : set
  val universe : set
  val singleton : item -> set
  val interval : item * item -> set
  val fromList : item list -> set
  val add : set * item -> set
  val add' : item * set -> set
  val addInt : set * interval -> set
  val addInt' : interval * set -> set

  val isEmpty : set -> bool
  val isUniverse : set -> bool
  val member : set * item -> bool
  val toList : set -> item list
  val listItems : set -> item list
  val intervals : set -> interval list

  val complement : set -> set
  val union : set * set -> set
  val intersect : set * set -> set
  val difference : set * set -> set
  val compare : set * set -> order
  val isSubset : set * set -> bool

  val app : (item -> unit) -> set -> unit
  val foldl : (item * 'a -> 'a) -> 'a -> set -> 'a
  val foldr : (item * 'a -> 'a) -> 'a -> set -> 'a
  val filter : (item -> bool) -> set -> set
  val all : (item -> bool) -> set -> bool
  val exists : (item -> bool) -> set -> bool

  val appInt : (interval -> unit) -> set -> unit
  val foldlInt : (interval * 'a -> 'a) -> 'a -> set -> 'a
  val foldrInt : (interval * 'a -> 'a) -> 'a -> set -> 'a
  val filterInt : (interval -> bool) -> set -> set
  val allInt : (interval -> bool) -> set -> bool
  val existsInt : (interval -> bool) -> set -> bool
end

functor IntervalSetFn (D : INTERVAL_DOMAIN) : INTERVAL_SET =
struct
  structure D = D
  type item = D.point
  type interval = item * item

  (* Closed intervals in ascending order, with a gap between each and the next. *)
  datatype set = Set of interval list

  fun less points = D.compare points = LESS
  fun intervals (Set list) = list

  (* Adds to a descending list an interval that starts no earlier than those in it. *)
  fun push (next, []) = [next]
    | push (next as (low, high), all as (low', high') :: earlier) =
        if less (high', low) andalso not (D.isSucc (high', low)) then next :: all
        else if less (high', high) then (low', high) :: earlier
        else all

  fun pushItem (item, descending) = push ((item, item), descending)

  val empty = Set []
  val universe = Set [(D.minPt, D.maxPt)]
  fun singleton item = Set [(item, item)]
  fun interval (low, high) = if less (high, low) then raise Domain else Set [(low, high)]

  fun fromList items =
    Set (rev (List.foldl pushItem [] (ListMergeSort.uniqueSort D.compare items)))

  fun union (Set one, Set other) =
    let
      fun walk (a :: one, b :: other, done) =
            if less (#1 b, #1 a) then walk (a :: one, other, push (b, done))
            else walk (one, b :: other, push (a, done))
        | walk (one, other, done) = Set (rev (List.foldl push done (one @ other)))
    in
      walk (one, other, [])
    end

  fun complement (Set list) =
    let
      fun gaps (from, []) = [(from, D.maxPt)]
        | gaps (from, (low, high) :: rest) =
            (if less (from, low) then [(from, D.pred low)] else [])
            @ (if less (high, D.maxPt) then gaps (D.succ high, rest) else [])
    in
      Set (gaps (D.minPt, list))
    end

  fun difference (one, other) = complement (union (complement one, other))
  fun intersect (one, other) = difference (one, complement other)
  fun addInt (set, range) = union (set, interval range)
  fun addInt' (range, set) = addInt (set, range)
  fun add (set, item) = union (set, singleton item)
  fun add' (item, set) = add (set, item)

  fun isEmpty (Set list) = null list
  fun isUniverse set = isEmpty (complement set)
  fun isSubset sets = isEmpty (difference sets)

  fun member (Set list, item) =
    case List.find (fn (_, high) => not (less (high, item))) list of
      SOME (low, _) => not (less (item, low))
    | NONE => false

  fun compare (Set one, Set other) =
    List.collate
      (fn ((low, high), (low', high')) =>
         case D.compare (low, low') of EQUAL => D.compare (high, high') | order => order)
      (one, other)

  fun appInt f (Set list) = List.app f list
  fun foldlInt f seed (Set list) = List.foldl f seed list
  fun foldrInt f seed (Set list) = List.foldr f seed list
  fun filterInt f (Set list) = Set (List.filter f list)
  fun allInt f (Set list) = List.all f list
  fun existsInt f (Set list) = List.exists f list

  fun foldPoints (f, step) (from, to, result) =
    if D.compare (from, to) = EQUAL then f (from, result)
    else foldPoints (f, step) (step from, to, f (from, result))

  fun foldl f = foldlInt (fn ((low, high), result) => foldPoints (f, D.succ) (low, high, result))
  fun foldr f = foldrInt (fn ((low, high), result) => foldPoints (f, D.pred) (high, low, result))
  fun app f = foldl (fn (item, ()) => f item) ()
  fun toList set = foldr op :: [] set
  val listItems = toList

  fun filter keep set =
    Set (rev (foldl (fn (item, kept) => if keep item then pushItem (item, kept) else kept) [] set))

  fun exists test =
    let
      fun within (low, high) = test low orelse (less (low, high) andalso within (D.succ low, high))
    in
      existsInt within
    end

  fun all test = not o exists (not o test)
end
