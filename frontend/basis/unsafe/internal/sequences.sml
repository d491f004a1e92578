(* The arguments must be the Basis's own monomorphic sequences, which are polymorphic underneath. *)

functor UnsafeArray (type elem type array) : UNSAFE_MONO_ARRAY =
struct
  type elem = elem
  type array = array

  val reveal = _prim "identity" : array -> elem Default.array

  fun create n =
    (_prim "identity" : elem Default.array -> array) (RawArray.allocate (Index.toIndex n))
  fun sub (array, i) = RawArray.get (reveal array, Index.toIndex i)
  fun update (array, i, x) = RawArray.set (reveal array, Index.toIndex i, x)
end

functor UnsafeVector (type elem type vector) : UNSAFE_MONO_VECTOR =
struct
  type elem = elem
  type vector = vector

  fun sub (vector, i) =
    RawVector.get ((_prim "identity" : vector -> elem Default.vector) vector, Index.toIndex i)
end
