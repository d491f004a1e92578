signature ARRAY =
sig
  eqtype 'a array
  type 'a vector

  val maxLen : int
  val array : int * 'a -> 'a array
  val fromList : 'a list -> 'a array
  val tabulate : int * (int -> 'a) -> 'a array
  val length : 'a array -> int
  val sub : 'a array * int -> 'a
  val update : 'a array * int * 'a -> unit
  val vector : 'a array -> 'a vector
  val copy : {src : 'a array, dst : 'a array, di : int} -> unit
  val copyVec : {src : 'a vector, dst : 'a array, di : int} -> unit
  val appi : (int * 'a -> unit) -> 'a array -> unit
  val app : ('a -> unit) -> 'a array -> unit
  val modifyi : (int * 'a -> 'a) -> 'a array -> unit
  val modify : ('a -> 'a) -> 'a array -> unit
  val foldli : (int * 'a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val foldri : (int * 'a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val findi : (int * 'a -> bool) -> 'a array -> (int * 'a) option
  val find : ('a -> bool) -> 'a array -> 'a option
  val exists : ('a -> bool) -> 'a array -> bool
  val all : ('a -> bool) -> 'a array -> bool
  val collate : ('a * 'a -> order) -> 'a array * 'a array -> order
end

structure Array : ARRAY =
struct
  open Index

  type 'a array = 'a array
  type 'a vector = 'a vector

  structure Traversals = Traversals (
    type 'a t = 'a array
    type 'a base = 'a array
    fun base array = array
    fun start _ : int64 = 0
    val stop = RawArray.length
    val get = RawArray.get)
  open Traversals

  val get = _prim "array.get" : 'a array * int64 -> 'a
  val set = _prim "array.set" : 'a array * int64 * 'a -> unit

  val maxLen = RawArray.maximumLength
  val fromList = RawArray.fromList

  fun array (n, x) = RawArray.new (toIndex n, x)
  fun tabulate (n, f) = RawArray.tabulate (toIndex n, fn i => f (fromIndex i))
  fun length array = fromIndex (RawArray.length array)
  fun sub (array, i) = get (array, toIndex i)
  fun update (array, i, x) = set (array, toIndex i, x)
  fun vector array = RawArray.toVector (array, 0, RawArray.length array)

  fun copy {src, dst, di} =
    ( checkRange (RawArray.length dst, toIndex di, RawArray.length src)
    ; RawArray.copy (dst, toIndex di, src, 0, RawArray.length src)
    )

  fun copyVec {src, dst, di} =
    ( checkRange (RawArray.length dst, toIndex di, RawVector.length src)
    ; RawArray.copyVector (dst, toIndex di, src, 0, RawVector.length src)
    )

  fun modifyi f array =
    let
      fun loop i =
        if i < RawArray.length array then
          (RawArray.set (array, i, f (fromIndex i, RawArray.get (array, i))); loop (i + 1))
        else ()
    in
      loop 0
    end

  fun modify f array = modifyi (fn (_, x) => f x) array
end
