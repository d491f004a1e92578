(* The string operations that the lowest layers need, without the rest of `String`. *)

structure RawString =
struct
  val length = _prim "vector.length" : string -> int64

  (* Most strings are short, and a call of the runtime's copy costs more than moving them. A piece is
     moved as its first and its last word of some size, which may overlap. This makes no call, so
     no signal's handler runs in it. *)
  (*@noinline*)
  fun copy (target : char array, at, source : string, from, count) =
    let
      open Index
      val load32 = _prim "string.load" : string * int64 -> int32
      val load64 = _prim "string.load" : string * int64 -> int64
      val store32 = _prim "bytes.store" : char array * int64 * int32 -> unit
      val store64 = _prim "bytes.store" : char array * int64 * int64 -> unit
    in
      if count < 4 then
        if count = 0 then ()
        else
          let val middle = (_prim "shr" : int64 * int64 -> int64) (count, 1)
          in
            RawArray.set (target, at, RawVector.get (source, from));
            RawArray.set (target, at + middle, RawVector.get (source, from + middle));
            RawArray.set (target, at + (count - 1), RawVector.get (source, from + (count - 1)))
          end
      else if count < 8 then
        ( store32 (target, at, load32 (source, from))
        ; store32 (target, at + (count - 4), load32 (source, from + (count - 4)))
        )
      else if count <= 32 then
        ( store64 (target, at, load64 (source, from))
        ; store64 (target, at + (count - 8), load64 (source, from + (count - 8)))
        ; if count <= 16 then ()
          else
            ( store64 (target, at + 8, load64 (source, from + 8))
            ; store64 (target, at + (count - 16), load64 (source, from + (count - 16)))
            )
        )
      else RawArray.copyVector (target, at, source, from, count)
    end

  structure Joins = Joins (type 'a elem = char val copy = copy)

  val extract : string * int64 * int64 -> string = Joins.extract
  val append : string * string -> string = Joins.append
  val concat : string list -> string = Joins.concat
  val concatReversed : string list -> string = Joins.concatReversed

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
            in extract (s, start, stop - start) :: from (stop + 1)
            end
      in
        from 0
      end
  end
end
