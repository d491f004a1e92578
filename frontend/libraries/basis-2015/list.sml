signature LIST =
sig
  include LIST

  val sub : 'a list * int -> 'a
  val update : 'a list * int * 'a -> 'a list
  val splitAt : 'a list * int -> 'a list * 'a list
  val unfoldl : ('s -> ('a * 's) option) -> 's -> 'a list
  val unfoldr : ('s -> ('a * 's) option) -> 's -> 'a list
  val reduce : ('a * 'a -> 'a) -> 'a -> 'a list -> 'a
  val revMap : ('a -> 'b) -> 'a list -> 'b list
  val revMapPartial : ('a -> 'b option) -> 'a list -> 'b list
  val concatMap : ('a -> 'b list) -> 'a list -> 'b list
  val foldMapl : ('b * 'c -> 'c) -> ('a -> 'b) -> 'c -> 'a list -> 'c
  val foldMapr : ('b * 'c -> 'c) -> ('a -> 'b) -> 'c -> 'a list -> 'c

  val appi : (int * 'a -> unit) -> 'a list -> unit
  val mapi : (int * 'a -> 'b) -> 'a list -> 'b list
  val mapPartiali : (int * 'a -> 'b option) -> 'a list -> 'b list
  val revMapi : (int * 'a -> 'b) -> 'a list -> 'b list
  val revMapPartiali : (int * 'a -> 'b option) -> 'a list -> 'b list
  val concatMapi : (int * 'a -> 'b list) -> 'a list -> 'b list
  val foldli : (int * 'a * 'b -> 'b) -> 'b -> 'a list -> 'b
  val foldri : (int * 'a * 'b -> 'b) -> 'b -> 'a list -> 'b
  val findi : (int * 'a -> bool) -> 'a list -> (int * 'a) option
end

structure List : LIST =
struct
  open List IndexedLists

  val sub = nth
  fun splitAt (list, count) = (take (list, count), drop (list, count))

  fun update (list, i, x) =
    case splitAt (list, i) of
      (front, _ :: back) => front @ x :: back
    | (_, []) => raise Subscript

  fun unfoldl next state =
    case next state of SOME (x, state) => x :: unfoldl next state | NONE => []
  fun unfoldr next = rev o unfoldl next
  fun reduce f none list = if null list then none else foldl f (hd list) (tl list)
  fun revMap f = revMapi (f o #2)
  fun revMapPartial f = revMapPartiali (f o #2)
  fun concatMap f = concat o map f
  fun foldMapl combine f = foldl (fn (x, result) => combine (f x, result))
  fun foldMapr combine f = foldr (fn (x, result) => combine (f x, result))
end
