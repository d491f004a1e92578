(* Slices of vectors and of arrays, with their bounds visible to the rest of the Basis. *)

functor Slices (
  type 'a sequence
  val length : 'a sequence -> int64
  val get : 'a sequence * int64 -> 'a) =
struct
  (* `abstype`, because slices do not admit equality. `Debug.show` knows the name and the fields. *)
  abstype 'a slice = Slice of 'a sequence * int64 * int64
  with
    fun make (sequence, start, stop) = Slice (sequence, start, stop)
    fun sequence (Slice (sequence, _, _)) = sequence
    fun start (Slice (_, start, _)) = start
    fun stop (Slice (_, _, stop)) = stop
  end

  local open Index in
    fun count s = stop s - start s
    fun isEmpty s = start s = stop s
    fun full elements = make (elements, 0, length elements)
    fun base s = (sequence s, fromIndex (start s), fromIndex (count s))

    fun slice (elements, i, size) =
      let val first = toIndex i
      in make (elements, first, first + sliceSize (length elements, first, size))
      end

    fun subslice (s, i, size) =
      let val first = start s + toIndex i
      in make (sequence s, first, first + sliceSize (count s, toIndex i, size))
      end

    (* Where an element of the slice is in the underlying sequence. *)
    fun locate (s, i) = if below (toIndex i, count s) then start s + toIndex i else raise Subscript
    fun sub (s, i) = get (sequence s, locate (s, i))

    fun getItem s =
      if isEmpty s then NONE
      else SOME (get (sequence s, start s), make (sequence s, start s + 1, stop s))
  end

  structure Traversals = Traversals (
    type 'a t = 'a slice
    type 'a base = 'a sequence
    val base = sequence
    val start = start
    val stop = stop
    val get = get)
  open Traversals
end
