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
    (* The elements that `step` gives in turn, and its last state. A continuation may return into
       `step` again, and finds its slot taken. It then goes on in a copy, so no slot is written
       twice. That holds only if the caller never changes the result. *)
    fun unfoldOnce (count, seed, step) =
      let
        fun fill (result, filled, i, state) =
          if i < count then
            let val (x, state) = step (i, state)
            in
              if Program.capturesContinuations () then
                let
                  val (own, filled) =
                    if !filled = i then (result, filled)
                    else let val own = allocate count in copy (own, 0, result, 0, i); (own, ref i) end
                in
                  set (own, i, x);
                  filled := i + 1;
                  fill (own, filled, i + 1, state)
                end
              else (set (result, i, x); fill (result, filled, i + 1, state))
            end
          else (result, state)
      in
        fill (allocate count, ref 0, 0, seed)
      end

    (* As `unfoldOnce`, for an array that may be changed. *)
    fun unfold (count, seed, step) =
      let val (shared, state) = unfoldOnce (count, seed, step)
      in
        if Program.capturesContinuations () then
          let val own = allocate count in copy (own, 0, shared, 0, count); (own, state) end
        else (shared, state)
      end

    fun tabulate (count, f) =
      if Program.capturesContinuations () then #1 (unfold (count, (), fn (i, ()) => (f i, ())))
      else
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
