signature DYNAMIC_ARRAY =
sig
  type 'a array

  val array : int * 'a -> 'a array
  val tabulate : int * (int -> 'a) * 'a -> 'a array
  val fromList : 'a list * 'a -> 'a array
  val fromVector : 'a vector * 'a -> 'a array
  val subArray : 'a array * int * int -> 'a array
  val toList : 'a array -> 'a list
  val toVector : 'a array -> 'a vector
  val vector : 'a array -> 'a vector

  val default : 'a array -> 'a
  val bound : 'a array -> int
  val sub : 'a array * int -> 'a
  val update : 'a array * int * 'a -> unit
  val truncate : 'a array * int -> unit

  val app : ('a -> unit) -> 'a array -> unit
  val appi : (int * 'a -> unit) -> 'a array -> unit
  val modify : ('a -> 'a) -> 'a array -> unit
  val modifyi : (int * 'a -> 'a) -> 'a array -> unit
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val foldli : (int * 'a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val foldri : (int * 'a * 'b -> 'b) -> 'b -> 'a array -> 'b
  val find : ('a -> bool) -> 'a array -> 'a option
  val findi : (int * 'a -> bool) -> 'a array -> (int * 'a) option
  val exists : ('a -> bool) -> 'a array -> bool
  val all : ('a -> bool) -> 'a array -> bool
  val collate : ('a * 'a -> order) -> 'a array * 'a array -> order
end

structure DynamicArray :> DYNAMIC_ARRAY =
struct
  structure Arrays = GrowingArrays (open Array type 'a store = 'a array type 'a elem = 'a)
  open Arrays

  type 'a array = 'a growing

  fun defined (Growing {store, bound, ...}) = ArraySlice.slice (!store, 0, SOME (!bound + 1))

  fun fromVector (vector, default) =
    tabulate (Vector.length vector, fn i => Vector.sub (vector, i), default)

  fun toVector array = ArraySlice.vector (defined array)
  val vector = toVector

  fun app f = ArraySlice.app f o defined
  fun appi f = ArraySlice.appi f o defined
  fun modify f = ArraySlice.modify f o defined
  fun modifyi f = ArraySlice.modifyi f o defined
  fun foldl f seed = ArraySlice.foldl f seed o defined
  fun foldli f seed = ArraySlice.foldli f seed o defined
  fun foldr f seed = ArraySlice.foldr f seed o defined
  fun foldri f seed = ArraySlice.foldri f seed o defined
  fun find f = ArraySlice.find f o defined
  fun findi f = ArraySlice.findi f o defined
  fun exists f = ArraySlice.exists f o defined
  fun all f = ArraySlice.all f o defined
  fun collate f (one, other) = ArraySlice.collate f (defined one, defined other)
end
