(* Monomorphic vectors, arrays and slices. The polymorphic ones are already packed once they are
   specialised, so these are the same code at narrower, abstract types. *)

signature MONO_SEQUENCES =
sig
  type elem
  type vector

  structure Vector : MONO_VECTOR where type elem = elem where type vector = vector
  structure VectorSlice : MONO_VECTOR_SLICE where type elem = elem where type vector = vector
  structure Array : MONO_ARRAY where type elem = elem where type vector = vector
  structure ArraySlice : MONO_ARRAY_SLICE
    where type elem = elem
    where type vector = vector
    where type array = Array.array
    where type vector_slice = VectorSlice.slice
end

(* Leaves every type transparent, for the caller to hide what it should. *)
functor OpenSequences (type elem) =
struct
  type elem = elem
  type vector = elem Default.vector

  structure Vector = struct open Vector type elem = elem type vector = elem Default.vector end

  structure VectorSlice =
  struct
    open VectorSlice
    type elem = elem
    type vector = Vector.vector
    type slice = elem slice
  end

  structure Array =
  struct
    open Array
    type elem = elem
    type vector = Vector.vector
    type array = elem array
  end

  structure ArraySlice =
  struct
    open ArraySlice
    type elem = elem
    type vector = Vector.vector
    type vector_slice = VectorSlice.slice
    type array = Array.array
    type slice = elem slice
  end
end

functor MonoSequences (type elem) :> MONO_SEQUENCES where type elem = elem =
  OpenSequences (type elem = elem)

(* The vectors of an equality type admit equality. *)
functor EqualitySequences (eqtype elem) :>
sig
  eqtype comparable
  include MONO_SEQUENCES where type elem = elem where type vector = comparable
end =
struct
  structure Sequences = OpenSequences (type elem = elem)
  open Sequences
  type comparable = vector
end

(* Vectors of characters are strings, and their slices are substrings. *)
functor CharacterSequences (type elem) :> MONO_SEQUENCES
  where type elem = elem
  where type vector = elem vector
  where type VectorSlice.slice = elem VectorSlice.slice =
  OpenSequences (type elem = elem)
