(* The 64-bit FNV-1a hash. *)
structure FNVHash :
sig
  val offsetBasis : Word64.word
  val hashByte : Word8.word * Word64.word -> Word64.word
  val hashChar : char * Word64.word -> Word64.word
  val hashString : string -> word
  val hashSubstring : substring -> word
end =
struct
  val offsetBasis : Word64.word = 0wxCBF29CE484222325
  val prime : Word64.word = 0wx100000001B3

  fun hashByte (byte, hash) = Word64.xorb (hash, Word8.toLarge byte) * prime
  fun hashChar (char, hash) = hashByte (Byte.charToByte char, hash)
  fun hashString text = Word.fromLarge (CharVector.foldl hashChar offsetBasis text)
  fun hashSubstring text = Word.fromLarge (Substring.foldl hashChar offsetBasis text)
end

structure HashString :
sig
  val hashString : string -> word
  val hashSubstring : substring -> word
end = FNVHash
