signature LIST =
sig
  datatype list = datatype list
  exception Empty

  val null : 'a list -> bool
  val length : 'a list -> int
  val @ : 'a list * 'a list -> 'a list
  val hd : 'a list -> 'a
  val tl : 'a list -> 'a list
  val last : 'a list -> 'a
  val getItem : 'a list -> ('a * 'a list) option
  val nth : 'a list * int -> 'a
  val take : 'a list * int -> 'a list
  val drop : 'a list * int -> 'a list
  val rev : 'a list -> 'a list
  val concat : 'a list list -> 'a list
  val revAppend : 'a list * 'a list -> 'a list
  val app : ('a -> unit) -> 'a list -> unit
  val map : ('a -> 'b) -> 'a list -> 'b list
  val mapPartial : ('a -> 'b option) -> 'a list -> 'b list
  val find : ('a -> bool) -> 'a list -> 'a option
  val filter : ('a -> bool) -> 'a list -> 'a list
  val partition : ('a -> bool) -> 'a list -> 'a list * 'a list
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a list -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a list -> 'b
  val exists : ('a -> bool) -> 'a list -> bool
  val all : ('a -> bool) -> 'a list -> bool
  val tabulate : int * (int -> 'a) -> 'a list
  val collate : ('a * 'a -> order) -> 'a list * 'a list -> order
end

(* Functions that build a list recurse under the constructor, which the compiler turns into a loop.
   Other deep recursion is avoided: its returns are mispredicted, which costs more than reversing
   the list. A higher-order function is a wrapper around a local loop, so that inlining the wrapper
   specialises the loop to its argument. *)
structure List : LIST =
struct
  open Index

  datatype list = datatype list
  exception Empty = Empty

  fun null [] = true
    | null (_ :: _) = false

  fun length list =
    let
      fun count ([], n) = fromIndex n
        | count (_ :: rest, n) = count (rest, n + 1)
    in
      count (list, 0)
    end

  fun revAppend ([], back) = back
    | revAppend (x :: rest, back) = revAppend (rest, x :: back)

  fun rev list = revAppend (list, [])

  fun front @ [] = front
    | front @ back =
        let
          (* Four cells at a time share one check of the heap and one write barrier. *)
          fun copy (a :: b :: c :: d :: rest) = a :: b :: c :: d :: copy rest
            | copy [a, b, c] = a :: b :: c :: back
            | copy [a, b] = a :: b :: back
            | copy [a] = a :: back
            | copy [] = back
        in
          copy front
        end

  fun hd (x :: _) = x
    | hd [] = raise Empty

  fun tl (_ :: rest) = rest
    | tl [] = raise Empty

  fun last [x] = x
    | last (_ :: rest) = last rest
    | last [] = raise Empty

  fun getItem (x :: rest) = SOME (x, rest)
    | getItem [] = NONE

  fun take (list, n) =
    let
      fun copy (_, 0) = []
        | copy (x :: rest, n) = x :: copy (rest, n - 1)
        | copy ([], _) = raise Subscript
    in
      if n < 0 then raise Subscript else copy (list, toIndex n)
    end

  fun drop (list, n) =
    let
      fun skip (list, 0) = list
        | skip (_ :: rest, n) = skip (rest, n - 1)
        | skip ([], _) = raise Subscript
    in
      if n < 0 then raise Subscript else skip (list, toIndex n)
    end

  fun nth (list, n) = case drop (list, n) of x :: _ => x | [] => raise Subscript

  fun app (f : 'a -> unit) list =
    let
      fun loop [] = ()
        | loop (x :: rest) = (f x; loop rest)
    in
      loop list
    end

  fun find wanted list =
    let
      fun loop [] = NONE
        | loop (x :: rest) = if wanted x then SOME x else loop rest
    in
      loop list
    end

  fun partition test list =
    let
      fun loop ([], yes, no) = (rev yes, rev no)
        | loop (x :: rest, yes, no) =
            if test x then loop (rest, x :: yes, no) else loop (rest, yes, x :: no)
    in
      loop (list, [], [])
    end

  fun foldl f initial list =
    let
      fun loop ([], result) = result
        | loop (x :: rest, result) = loop (rest, f (x, result))
    in
      loop (list, initial)
    end

  fun foldr f initial list = foldl f initial (rev list)
  fun concat lists = foldr op @ [] lists

  fun map f list =
    let
      fun loop [] = []
        | loop (x :: rest) = f x :: loop rest
    in
      loop list
    end

  fun mapPartial f list =
    let
      fun loop [] = []
        | loop (x :: rest) = case f x of SOME y => y :: loop rest | NONE => loop rest
    in
      loop list
    end

  fun filter keep list =
    let
      fun loop [] = []
        | loop (x :: rest) = if keep x then x :: loop rest else loop rest
    in
      loop list
    end

  fun exists test list =
    let
      fun loop [] = false
        | loop (x :: rest) = test x orelse loop rest
    in
      loop list
    end

  fun all test list =
    let
      fun loop [] = true
        | loop (x :: rest) = test x andalso loop rest
    in
      loop list
    end

  fun tabulate (n, f) =
    let
      val count = toIndex n
      fun from i = if i < count then f (fromIndex i) :: from (i + 1) else []
    in
      if count < 0 then raise Size else from 0
    end

  fun collate compare (left, right) =
    let
      fun loop ([], []) = EQUAL
        | loop ([], _) = LESS
        | loop (_, []) = GREATER
        | loop (x :: xs, y :: ys) = case compare (x, y) of EQUAL => loop (xs, ys) | order => order
    in
      loop (left, right)
    end
end
