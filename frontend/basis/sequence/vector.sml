signature VECTOR =
sig
  eqtype 'a vector

  val maxLen : int
  val fromList : 'a list -> 'a vector
  val tabulate : int * (int -> 'a) -> 'a vector
  val length : 'a vector -> int
  val sub : 'a vector * int -> 'a
  val update : 'a vector * int * 'a -> 'a vector
  val concat : 'a vector list -> 'a vector
  val appi : (int * 'a -> unit) -> 'a vector -> unit
  val app : ('a -> unit) -> 'a vector -> unit
  val mapi : (int * 'a -> 'b) -> 'a vector -> 'b vector
  val map : ('a -> 'b) -> 'a vector -> 'b vector
  val foldli : (int * 'a * 'b -> 'b) -> 'b -> 'a vector -> 'b
  val foldri : (int * 'a * 'b -> 'b) -> 'b -> 'a vector -> 'b
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a vector -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a vector -> 'b
  val findi : (int * 'a -> bool) -> 'a vector -> (int * 'a) option
  val find : ('a -> bool) -> 'a vector -> 'a option
  val exists : ('a -> bool) -> 'a vector -> bool
  val all : ('a -> bool) -> 'a vector -> bool
  val collate : ('a * 'a -> order) -> 'a vector * 'a vector -> order
end

structure Vector : VECTOR =
struct
  open Index

  type 'a vector = 'a vector

  structure Traversals = Traversals (
    type 'a t = 'a vector
    type 'a base = 'a vector
    fun base vector = vector
    fun start _ : int64 = 0
    val stop = RawVector.length
    val get = RawVector.get)
  open Traversals

  val maxLen = RawArray.maximumLength
  val fromList = RawVector.fromList
  val concat = RawVector.concat

  fun length vector = fromIndex (RawVector.length vector)
  fun tabulate (n, f) = RawVector.tabulate (toIndex n, fn i => f (fromIndex i))
  fun sub (vector : 'a vector, i) =
    (_prim "vector.get" : 'a vector * int64 -> 'a) (vector, toIndex i)

  fun update (vector, i, x) =
    if below (toIndex i, RawVector.length vector) then
      let val copy = RawVector.toArray (vector, 0, RawVector.length vector)
      in RawArray.set (copy, toIndex i, x); RawArray.freeze copy
      end
    else raise Subscript
end
