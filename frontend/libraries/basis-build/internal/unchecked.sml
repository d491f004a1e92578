(* The arguments must be the Basis's own monomorphic sequences, which are polymorphic underneath. *)

functor UncheckedSequences (
  structure Vector : MONO_VECTOR
  structure Array : MONO_ARRAY where type elem = Vector.elem) =
struct
  structure UnsafeArray = UnsafeArray (Array)
  structure UnsafeVector = UnsafeVector (Vector)

  structure Array =
  struct
    open Array
    val alloc = UnsafeArray.create
    val unsafeSub = UnsafeArray.sub
    val unsafeUpdate = UnsafeArray.update
  end

  structure Vector =
  struct
    open Vector
    val unsafeSub = UnsafeVector.sub

    fun unsafeFromArray array =
      (_prim "identity" : elem Default.vector -> vector)
        (RawArray.freeze ((_prim "identity" : Array.array -> elem Default.array) array))
  end
end

structure UncheckedBytes = UncheckedSequences (structure Vector = Word8Vector structure Array = Word8Array)
structure UncheckedChars = UncheckedSequences (structure Vector = CharVector structure Array = CharArray)
