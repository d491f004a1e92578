(* An element of `alloc` must be written before it is read. *)
structure Array =
struct
  open Array
  fun alloc n = RawArray.allocate (Index.toIndex n)
  fun unsafeSub (array, i) = RawArray.get (array, Index.toIndex i)
  fun unsafeUpdate (array, i, x) = RawArray.set (array, Index.toIndex i, x)
end

(* An array must not be written after `unsafeFromArray`. *)
structure Vector =
struct
  open Vector
  val unsafeFromArray = RawArray.freeze
  fun unsafeSub (vector, i) = RawVector.get (vector, Index.toIndex i)
end
