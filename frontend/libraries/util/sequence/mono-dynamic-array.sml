signature MONO_DYNAMIC_ARRAY =
sig
  type elem
  type array

  val array : int * elem -> array
  val tabulate : int * (int -> elem) * elem -> array
  val fromList : elem list * elem -> array
  val subArray : array * int * int -> array
  val toList : array -> elem list

  val default : array -> elem
  val bound : array -> int
  val sub : array * int -> elem
  val update : array * int * elem -> unit
  val truncate : array * int -> unit
end

functor DynamicArrayFn (A : MONO_ARRAY) : MONO_DYNAMIC_ARRAY =
struct
  structure Arrays = GrowingArrays (open A type 'a store = array type 'a elem = elem)
  open Arrays

  type elem = A.elem
  type array = unit growing
end
