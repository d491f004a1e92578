(* Words. As for integers, the constants are arguments so that they can be literals. *)

signature WORD_WIDTH =
sig
  eqtype t
  val wordSize : int
  (* The same number, for the primitives. *)
  val bits : int64
  val maximum : t
end

(* For a width that the primitives have. *)
functor NativeWord (Width : WORD_WIDTH) : WORD =
struct
  type word = Width.t

  val wordSize = Width.wordSize

  val toLarge = _prim "zext" : word -> word64
  val toLargeX = _prim "sext" : word -> word64
  val fromLarge = _prim "zext" : word64 -> word
  val toLargeWord = toLarge
  val toLargeWordX = toLargeX
  val fromLargeWord = fromLarge

  fun toLargeInt w = (_prim "intinf.from_word" : word64 -> intinf) (toLarge w)
  fun toLargeIntX w = (_prim "intinf.from_int" : word64 -> intinf) (toLargeX w)
  fun fromLargeInt n = fromLarge ((_prim "intinf.low_bits" : intinf -> word64) n)

  structure Conversions = IntConversions (Width)
  val toInt = Conversions.unsignedToInt
  val toIntX = Conversions.signedToInt
  val fromInt = Conversions.fromIntWrapping

  val andb = _prim "and" : word * word -> word
  val orb = _prim "or" : word * word -> word
  val xorb = _prim "xor" : word * word -> word
  val notb = _prim "not" : word -> word

  val count = _prim "zext" : Default.word -> int64
  fun << (w, n) = (_prim "shl" : word * int64 -> word) (w, count n)
  fun >> (w, n) = (_prim "shr" : word * int64 -> word) (w, count n)
  fun ~>> (w, n) = (_prim "sar" : word * int64 -> word) (w, count n)

  val op + = _prim "add" : word * word -> word
  val op - = _prim "sub" : word * word -> word
  val op * = _prim "mul" : word * word -> word
  val op div = _prim "udiv" : word * word -> word
  val op mod = _prim "urem" : word * word -> word
  val ~ = _prim "neg" : word -> word

  structure Order = Ordered (
    type t = word
    val less = _prim "ult" : word * word -> bool
    val lessOrEqual = _prim "ule" : word * word -> bool)
  open Order

  fun fmt radix w = Digits.unsigned (radix, toLarge w)
  fun toString w = Digits.hexadecimal (toLarge w)

  fun scan radix read source =
    case Digits.scanUnsigned (radix, toLarge Width.maximum) read source of
      SOME (w, rest) => SOME (fromLarge w, rest)
    | NONE => NONE

  fun fromString s = StringCvt.scanString (scan StringCvt.HEX) s
end
