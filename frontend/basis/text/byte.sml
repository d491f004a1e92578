signature BYTE =
sig
  val byteToChar : word8 -> char
  val charToByte : char -> word8
  val bytesToString : Word8Vector.vector -> string
  val stringToBytes : string -> Word8Vector.vector
  val unpackStringVec : Word8VectorSlice.slice -> string
  val unpackString : Word8ArraySlice.slice -> string
  val packString : Word8Array.array * int * Substring.substring -> unit
end

structure Byte : BYTE =
struct
  val byteToChar = Bytes.toChar
  val charToByte = Bytes.fromChar
  val bytesToString = Bytes.toString
  val stringToBytes = Bytes.fromString

  fun unpackStringVec slice = bytesToString (Word8VectorSlice.vector slice)
  fun unpackString slice = bytesToString (Word8ArraySlice.vector slice)
  fun packString (array, i, text) =
    ArraySlice.copyVec {src = text, dst = Bytes.toChars array, di = i}
end
