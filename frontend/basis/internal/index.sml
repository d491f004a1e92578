(* Arithmetic on lengths and indices, which the primitives take as `int64` whatever `int` is.

   Files that work on indices open this structure. Its operators do not check for overflow: a
   length is below 2^31, and an index from the user is compared with one before it is used. *)

structure Index =
struct
  val toIndex = DefaultInt.toIndex
  val fromIndex = DefaultInt.fromIndex

  val op + = _prim "add" : int64 * int64 -> int64
  val op - = _prim "sub" : int64 * int64 -> int64
  val op * = _prim "mul" : int64 * int64 -> int64

  (* `0 <= i < n` and `0 <= i <= n` in one comparison, for an `n` that is not negative. *)
  val below = _prim "ult" : int64 * int64 -> bool
  val atMost = _prim "ule" : int64 * int64 -> bool

  fun smaller (i : int64, j) = if i < j then i else j
  fun larger (i : int64, j) = if i < j then j else i

  (* Raises `Subscript` unless `count` elements from `start` lie within `length`. *)
  fun checkRange (length, start, count) =
    if atMost (start, length) andalso atMost (count, length - start) then () else raise Subscript

  (* The checked size of a slice that starts at `start` and has the given size, or all the rest. *)
  fun sliceSize (length, start, NONE) =
        if atMost (start, length) then length - start else raise Subscript
    | sliceSize (length, start, SOME size) =
        let val count = toIndex size in checkRange (length, start, count); count end
end
