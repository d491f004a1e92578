(* The read-only traversals that vectors, arrays and their slices have in common.

   A `t` is the part of a `base` from `start` up to `stop`. For a whole sequence the start is the
   constant zero, so the offsets fold away and each function is one plain loop. *)

functor Traversals (
  type 'a t
  type 'a base
  val base : 'a t -> 'a base
  val start : 'a t -> int64
  val stop : 'a t -> int64
  val get : 'a base * int64 -> 'a) =
struct
  local open Index in
    fun length s = fromIndex (stop s - start s)

    fun foldli f initial s =
      let
        val (elements, first, last) = (base s, start s, stop s)
        fun loop (i, result) =
          if i < last then loop (i + 1, f (fromIndex (i - first), get (elements, i), result))
          else result
      in
        loop (first, initial)
      end

    fun foldri f initial s =
      let
        val (elements, first) = (base s, start s)
        fun loop (i, result) =
          if i < first then result
          else loop (i - 1, f (fromIndex (i - first), get (elements, i), result))
      in
        loop (stop s - 1, initial)
      end

    fun foldl f initial s =
      let
        val (elements, last) = (base s, stop s)
        fun loop (i, result) =
          if i < last then loop (i + 1, f (get (elements, i), result)) else result
      in
        loop (start s, initial)
      end

    fun foldr f initial s =
      let
        val (elements, first) = (base s, start s)
        fun loop (i, result) =
          if i < first then result else loop (i - 1, f (get (elements, i), result))
      in
        loop (stop s - 1, initial)
      end

    fun appi (f : int * 'a -> unit) s =
      let
        val (elements, first, last) = (base s, start s, stop s)
        fun loop i =
          if i < last then (f (fromIndex (i - first), get (elements, i)); loop (i + 1)) else ()
      in
        loop first
      end

    fun app (f : 'a -> unit) s =
      let
        val (elements, last) = (base s, stop s)
        fun loop i = if i < last then (f (get (elements, i)); loop (i + 1)) else ()
      in
        loop (start s)
      end

    fun findi wanted s =
      let
        val (elements, first, last) = (base s, start s, stop s)
        fun loop i =
          if i < last then
            let val (index, x) = (fromIndex (i - first), get (elements, i))
            in if wanted (index, x) then SOME (index, x) else loop (i + 1)
            end
          else NONE
      in
        loop first
      end

    fun find wanted s =
      let
        val (elements, last) = (base s, stop s)
        fun loop i =
          if i < last then
            let val x = get (elements, i) in if wanted x then SOME x else loop (i + 1) end
          else NONE
      in
        loop (start s)
      end

    fun exists test s =
      let
        val (elements, last) = (base s, stop s)
        fun loop i = i < last andalso (test (get (elements, i)) orelse loop (i + 1))
      in
        loop (start s)
      end

    fun all test s =
      let
        val (elements, last) = (base s, stop s)
        fun loop i = i >= last orelse (test (get (elements, i)) andalso loop (i + 1))
      in
        loop (start s)
      end

    fun collate compare (left : 'a t, right : 'a t) =
      let
        fun loop (i, j) =
          if i = stop left then (if j = stop right then EQUAL else LESS)
          else if j = stop right then GREATER
          else
            case compare (get (base left, i), get (base right, j)) of
              EQUAL => loop (i + 1, j + 1)
            | order => order
      in
        loop (start left, start right)
      end

    (* These two give a vector, whatever a `t` is. *)
    fun mapi f s =
      let val (elements, first) = (base s, start s)
      in RawVector.tabulate (stop s - first, fn i => f (fromIndex i, get (elements, first + i)))
      end

    fun map f s =
      let val (elements, first) = (base s, start s)
      in RawVector.tabulate (stop s - first, fn i => f (get (elements, first + i)))
      end
  end
end
