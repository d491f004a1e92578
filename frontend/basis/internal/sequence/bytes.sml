(* Free conversions between the abstract sequences of bytes and the sequences of characters that
   the primitives and the input and output layers work on. *)

structure Bytes =
struct
  val toChar = _prim "identity" : word8 -> char
  val fromChar = _prim "identity" : char -> word8
  val toString = _prim "identity" : Word8Vector.vector -> string
  val fromString = _prim "identity" : string -> Word8Vector.vector
  val toChars = _prim "identity" : Word8Array.array -> char array

  (* A slice as its sequence, its start and its length. *)
  fun vectorRange slice =
    let val (vector, start, count) = Word8VectorSlice.base slice
    in (toString vector, Index.toIndex start, Index.toIndex count)
    end

  fun arrayRange slice =
    let val (array, start, count) = Word8ArraySlice.base slice
    in (toChars array, Index.toIndex start, Index.toIndex count)
    end
end
