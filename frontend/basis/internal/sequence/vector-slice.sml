structure RawVectorSlice =
struct
  structure Slices = Slices (
    type 'a sequence = 'a vector
    val length = RawVector.length
    val get = RawVector.get)
  open Slices

  fun vector s = RawVector.extract (sequence s, start s, count s)

  local open Index in
    (* Copies a slice, and returns the index just after the copy. *)
    fun place (target, at, s) =
      (RawArray.copyVector (target, at, sequence s, start s, count s); at + count s)

    fun totalCount slices = List.foldl (fn (s, total) => total + count s) 0 slices

    fun concat slices =
      let val result = RawArray.allocate (totalCount slices)
      in ignore (List.foldl (fn (s, at) => place (result, at, s)) 0 slices); RawArray.freeze result
      end
  end
end
