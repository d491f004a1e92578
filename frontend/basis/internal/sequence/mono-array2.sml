(* The argument must be one of the Basis's own monomorphic vectors, which are polymorphic vectors
   underneath. *)

functor MonoArray2 (Vector : MONO_VECTOR) :> MONO_ARRAY2
  where type elem = Vector.elem
  where type vector = Vector.vector =
struct
  open RawArray2

  type elem = Vector.elem
  type vector = Vector.vector
  type array = elem array
  type region = elem region

  val seal = _prim "identity" : elem Default.vector -> vector
  fun row (array, i) = seal (RawArray2.row (array, i))
  fun column (array, j) = seal (RawArray2.column (array, j))
end
