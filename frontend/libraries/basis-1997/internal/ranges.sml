(* In 1997 the indexed traversals took a range, `(sequence, start, size)`, and gave each element's
   index in the whole sequence. One functor serves the polymorphic and the monomorphic sequences. *)

functor Ranges (
  type 'a elem
  type 'a sequence
  type 'a slice
  val slice : 'a sequence * int * int option -> 'a slice
  val foldli : (int * 'a elem * 'r -> 'r) -> 'r -> 'a slice -> 'r
  val foldri : (int * 'a elem * 'r -> 'r) -> 'r -> 'a slice -> 'r) =
struct
  fun over fold f initial (range as (_, start, _)) =
    fold (fn (i, x, result) => f (start + i, x, result)) initial (slice range)

  val foldli = fn f => over foldli f
  val foldri = fn f => over foldri f
  fun appi f range = foldli (fn (i, x, ()) => f (i, x)) () range
end

functor MonoSequences1997 (
  structure Vector : MONO_VECTOR
  structure VectorSlice : MONO_VECTOR_SLICE where type elem = Vector.elem where type vector = Vector.vector
  structure Array : MONO_ARRAY where type elem = Vector.elem where type vector = Vector.vector
  structure ArraySlice : MONO_ARRAY_SLICE
    where type elem = Vector.elem
    where type vector = Vector.vector
    where type array = Array.array
    where type vector_slice = VectorSlice.slice) =
struct
  structure VectorRanges = Ranges (
    open VectorSlice
    type 'a elem = elem type 'a sequence = vector type 'a slice = slice)
  structure ArrayRanges = Ranges (
    open ArraySlice
    type 'a elem = elem type 'a sequence = array type 'a slice = slice)

  structure Vector =
  struct
    open Vector VectorRanges
    fun extract range = VectorSlice.vector (VectorSlice.slice range)
    fun mapi f (range as (_, start, _)) =
      VectorSlice.mapi (fn (i, x) => f (start + i, x)) (VectorSlice.slice range)
  end

  structure Array =
  struct
    open Array ArrayRanges
    structure Vector = Vector
    fun extract range = ArraySlice.vector (ArraySlice.slice range)
    fun modifyi f (range as (array, _, _)) = appi (fn (i, x) => update (array, i, f (i, x))) range
    fun copy {src, si, len, dst, di} =
      ArraySlice.copy {src = ArraySlice.slice (src, si, len), dst = dst, di = di}
    fun copyVec {src, si, len, dst, di} =
      ArraySlice.copyVec {src = VectorSlice.slice (src, si, len), dst = dst, di = di}
  end
end
