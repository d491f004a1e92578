(* The string operations that the lowest layers need, without the rest of `String`. *)

structure RawString =
struct
  val append : string * string -> string = RawVector.append
  val concat : string list -> string = RawVector.concat
  val length : string -> int64 = RawVector.length

  val code = _prim "zext" : char -> int64
  val fromCode = _prim "zext" : int64 -> char

  (* Nothing, if the count is negative. *)
  fun repeat (c : char, count) : string =
    RawArray.freeze (RawArray.new (Index.larger (count, 0), c))

  local open Index in
    (* The index of the first `c` from `start` on, or the length if there is none. *)
    fun find (s : string, start, c) =
      if start >= length s orelse RawVector.get (s, start) = c then start
      else find (s, start + 1, c)

    (* The fields of a string in which each field ends with `terminator`. *)
    fun terminatedFields (s, terminator) =
      let
        fun from start =
          if start >= length s then []
          else
            let val stop = find (s, start, terminator)
            in RawVector.extract (s, start, stop - start) :: from (stop + 1)
            end
      in
        from 0
      end
  end
end
