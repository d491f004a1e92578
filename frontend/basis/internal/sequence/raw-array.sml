(* Arrays as the primitives see them: `int64` indices, and no range checks. *)

structure RawArray =
struct
  val maximumLength : int = 0x7FFFFFFF

  val length = _prim "array.length" : 'a array -> int64
  val get = _prim "array.get_unchecked" : 'a array * int64 -> 'a
  val set = _prim "array.set_unchecked" : 'a array * int64 * 'a -> unit
  val freeze = _prim "array.freeze" : 'a array -> 'a vector

  (* These two raise `Size`. *)
  val new = _prim "array.new" : int64 * 'a -> 'a array
  val allocate = _prim "array.allocate" : int64 -> 'a array

  (* (target, at, source, from, count) *)
  val copy = _prim "array.copy" : 'a array * int64 * 'a array * int64 * int64 -> unit
  val copyVector = _prim "array.copy_vector" : 'a array * int64 * 'a vector * int64 * int64 -> unit

  local open Index in
    fun tabulate (count, f) =
      let
        val result = allocate count
        fun fill i = if i < count then (set (result, i, f i); fill (i + 1)) else result
      in
        fill 0
      end

    fun fromList list =
      let
        fun count ([], n) = n
          | count (_ :: rest, n) = count (rest, n + 1)
        val result = allocate (count (list, 0))
        fun fill ([], _) = result
          | fill (x :: rest, i) = (set (result, i, x); fill (rest, i + 1))
      in
        fill (list, 0)
      end

    (* The array whose `count` elements are those of the list, last first. *)
    fun fromReversedList (list, count) =
      let
        val result = allocate count
        fun fill ([], _) = result
          | fill (x :: rest, i) = (set (result, i, x); fill (rest, i - 1))
      in
        fill (list, count - 1)
      end
  end

  fun toVector (array, start, count) =
    let val result = allocate count
    in copy (result, 0, array, start, count); freeze result
    end
end
