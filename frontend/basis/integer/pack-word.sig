signature PACK_WORD =
sig
  val bytesPerElem : int
  val isBigEndian : bool
  val subVec : Word8Vector.vector * int -> word64
  val subVecX : Word8Vector.vector * int -> word64
  val subArr : Word8Array.array * int -> word64
  val subArrX : Word8Array.array * int -> word64
  val update : Word8Array.array * int * word64 -> unit
end
