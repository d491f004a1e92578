(* Vectors as the primitives see them: `int64` indices, and no range checks. *)

structure RawVector =
struct
  val length = _prim "vector.length" : 'a vector -> int64
  val get = _prim "vector.get_unchecked" : 'a vector * int64 -> 'a

  fun tabulate (count, f) =
    RawArray.freeze
      (if Program.capturesContinuations () then
         #1 (RawArray.unfoldOnce (count, (), fn (i, ()) => (f i, ())))
       else RawArray.tabulate (count, f))

  fun fromList list = RawArray.freeze (RawArray.fromList list)
  fun fromReversedList (list, count) = RawArray.freeze (RawArray.fromReversedList (list, count))

  fun toArray (vector, start, count) =
    let val result = RawArray.allocate count
    in RawArray.copyVector (result, 0, vector, start, count); result
    end

  structure Joins = Joins (type 'a elem = 'a val copy = RawArray.copyVector)
  open Joins
end
