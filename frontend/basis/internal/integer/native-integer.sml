(* Integers of a fixed width. The bounds are arguments so that they can be literals: a computed
   constant would keep its declaration alive in programs that do not use it. *)

signature INTEGER_WIDTH =
sig
  eqtype t
  val precision : int
  val minimum : t
  val maximum : t
end

(* For a width that the primitives have. *)
functor NativeInteger (Width : INTEGER_WIDTH) : INTEGER =
struct
  type int = Width.t

  val toInt64 = _prim "sext" : int -> int64
  val fromInt64 = _prim "convert_checked" : int64 -> int

  (* Only the unsigned conversion looks at `bits`. *)
  structure Conversions = IntConversions (type t = int val bits : int64 = 64)
  val toInt = Conversions.signedToInt
  val fromInt = Conversions.fromIntChecked
  fun toLarge n = (_prim "intinf.from_int" : int64 -> intinf) (toInt64 n)
  fun fromLarge n = fromInt64 ((_prim "intinf.to_int" : intinf -> int64) n)

  val precision = SOME Width.precision
  val minInt = SOME Width.minimum
  val maxInt = SOME Width.maximum

  fun sign n : Default.int = if toInt64 n < 0 then ~1 else if toInt64 n > 0 then 1 else 0
  fun sameSign (m, n) = sign m = sign n

  fun fmt radix n = Digits.signed (radix, toInt64 n)
  fun toString n = Digits.signedDecimal (toInt64 n)

  fun scan radix read source =
    case Digits.scanSigned radix read source of
      SOME (n, rest) => SOME (fromInt64 n, rest)
    | NONE => NONE

  fun fromString s = StringCvt.scanString (scan StringCvt.DEC) s

  val op + = _prim "add_checked" : int * int -> int
  val op - = _prim "sub_checked" : int * int -> int
  val op * = _prim "mul_checked" : int * int -> int
  val op div = _prim "div" : int * int -> int
  val op mod = _prim "mod" : int * int -> int
  val quot = _prim "quot" : int * int -> int
  val rem = _prim "rem" : int * int -> int
  val ~ = _prim "neg_checked" : int -> int
  val abs = _prim "abs_checked" : int -> int

  structure Order = Ordered (
    type t = int
    val less = _prim "lt" : int * int -> bool
    val lessOrEqual = _prim "le" : int * int -> bool)
  open Order
end
