(* Arrays and vectors as the primitives see them: `int64` indices, and no range checks. *)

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

structure RawVector =
struct
  val length = _prim "vector.length" : 'a vector -> int64
  val get = _prim "vector.get_unchecked" : 'a vector * int64 -> 'a

  fun tabulate (count, f) = RawArray.freeze (RawArray.tabulate (count, f))
  fun fromList list = RawArray.freeze (RawArray.fromList list)
  fun fromReversedList (list, count) = RawArray.freeze (RawArray.fromReversedList (list, count))

  fun toArray (vector, start, count) =
    let val result = RawArray.allocate count
    in RawArray.copyVector (result, 0, vector, start, count); result
    end

  fun extract (vector, start, count) =
    if count = length vector then vector else RawArray.freeze (toArray (vector, start, count))

  local
    open Index

    (* Copies a whole vector, and returns the index just after the copy. *)
    fun place (target, at, vector) =
      (RawArray.copyVector (target, at, vector, 0, length vector); at + length vector)
  in
    fun append (left, right) =
      if length left = 0 then right
      else if length right = 0 then left
      else
        let val result = RawArray.allocate (length left + length right)
        in ignore (place (result, place (result, 0, left), right)); RawArray.freeze result
        end

    fun totalLength vectors =
      let
        fun sum ([], total) = total
          | sum (vector :: rest, total) = sum (rest, total + length vector)
      in
        sum (vectors, 0)
      end

    fun concat [vector] = vector
      | concat vectors =
          let
            val result = RawArray.allocate (totalLength vectors)
            fun fill ([], _) = RawArray.freeze result
              | fill (vector :: rest, at) = fill (rest, place (result, at, vector))
          in
            fill (vectors, 0)
          end

    (* Joins pieces that were collected last first. *)
    fun concatReversed [vector] = vector
      | concatReversed vectors =
          let
            val result = RawArray.allocate (totalLength vectors)
            fun fill ([], _) = RawArray.freeze result
              | fill (vector :: rest, stop) =
                  let val start = stop - length vector
                  in ignore (place (result, start, vector)); fill (rest, start)
                  end
          in
            fill (vectors, RawArray.length result)
          end
  end
end
