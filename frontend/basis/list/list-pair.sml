signature LIST_PAIR =
sig
  exception UnequalLengths

  val zip : 'a list * 'b list -> ('a * 'b) list
  val zipEq : 'a list * 'b list -> ('a * 'b) list
  val unzip : ('a * 'b) list -> 'a list * 'b list
  val app : ('a * 'b -> unit) -> 'a list * 'b list -> unit
  val appEq : ('a * 'b -> unit) -> 'a list * 'b list -> unit
  val map : ('a * 'b -> 'c) -> 'a list * 'b list -> 'c list
  val mapEq : ('a * 'b -> 'c) -> 'a list * 'b list -> 'c list
  val foldl : ('a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val foldr : ('a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val foldlEq : ('a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val foldrEq : ('a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c
  val all : ('a * 'b -> bool) -> 'a list * 'b list -> bool
  val exists : ('a * 'b -> bool) -> 'a list * 'b list -> bool
  val allEq : ('a * 'b -> bool) -> 'a list * 'b list -> bool
end

structure ListPair : LIST_PAIR =
struct
  exception UnequalLengths

  (* What a traversal does when one list ends: ignore the rest of the other, or object to it. *)
  fun lenient _ = ()
  fun strict ([], []) = ()
    | strict _ = raise UnequalLengths

  fun foldlWith atEnd f initial (left, right) =
    let
      fun loop (x :: xs, y :: ys, result) = loop (xs, ys, f (x, y, result))
        | loop (xs, ys, result) = (atEnd (xs, ys) : unit; result)
    in
      loop (left, right, initial)
    end

  fun mapWith atEnd f (left, right) =
    let
      fun loop (x :: xs, y :: ys) = f (x, y) :: loop (xs, ys)
        | loop (xs, ys) = (atEnd (xs, ys) : unit; [])
    in
      loop (left, right)
    end

  fun foldrWith atEnd f initial lists =
    List.foldl (fn ((x, y), result) => f (x, y, result)) initial
      (foldlWith atEnd (fn (x, y, pairs) => (x, y) :: pairs) [] lists)

  fun foldl f initial lists = foldlWith lenient f initial lists
  fun foldlEq f initial lists = foldlWith strict f initial lists
  fun foldr f initial lists = foldrWith lenient f initial lists
  fun foldrEq f initial lists = foldrWith strict f initial lists
  fun map f lists = mapWith lenient f lists
  fun mapEq f lists = mapWith strict f lists
  fun app f lists = foldl (fn (x, y, ()) => f (x, y)) () lists
  fun appEq f lists = foldlEq (fn (x, y, ()) => f (x, y)) () lists
  fun zip lists = map (fn pair => pair) lists
  fun zipEq lists = mapEq (fn pair => pair) lists

  fun unzip pairs = List.foldr (fn ((x, y), (xs, ys)) => (x :: xs, y :: ys)) ([], []) pairs

  fun exists test (left, right) =
    let
      fun loop (x :: xs, y :: ys) = test (x, y) orelse loop (xs, ys)
        | loop _ = false
    in
      loop (left, right)
    end

  fun all test lists = not (exists (not o test) lists)

  fun allEq test (left, right) =
    let
      fun loop (x :: xs, y :: ys) = test (x, y) andalso loop (xs, ys)
        | loop ([], []) = true
        | loop _ = false
    in
      loop (left, right)
    end
end
