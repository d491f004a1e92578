signature INT_INF =
sig
  include INTEGER

  val divMod : int * int -> int * int
  val quotRem : int * int -> int * int
  val pow : int * Default.int -> int
  val log2 : int -> Default.int
  val orb : int * int -> int
  val xorb : int * int -> int
  val andb : int * int -> int
  val notb : int -> int
  val << : int * word -> int
  val ~>> : int * word -> int
end

structure IntInf : INT_INF =
struct
  type int = intinf

  fun toLarge (n : int) = n
  val fromLarge = toLarge
  val toInt = DefaultInt.fromLarge
  val fromInt = DefaultInt.toLarge

  val precision = NONE
  val minInt = NONE
  val maxInt = NONE

  val quot = _prim "intinf.quot" : int * int -> int
  val rem = _prim "intinf.rem" : int * int -> int

  (* A multiplication costs less than a second division. *)
  fun divMod (m : int, n) = let val quotient = m div n in (quotient, m - quotient * n) end
  fun quotRem (m, n) = let val quotient = quot (m, n) in (quotient, m - quotient * n) end

  fun sign (n : int) : Default.int = if n < 0 then ~1 else if n > 0 then 1 else 0
  fun sameSign (m, n) = sign m = sign n

  fun pow (base : int, exponent : Default.int) =
    let
      fun power 1 = base
        | power (n : Default.int) =
            let val half = power (n div 2)
            in if n mod 2 = 0 then half * half else half * half * base
            end
    in
      if exponent > 0 then power exponent
      else if exponent = 0 orelse base = 1 then 1
      else if base = ~1 then (if exponent mod 2 = 0 then 1 else ~1)
      else if base = 0 then raise Div
      else 0
    end

  fun log2 (n : int) =
    if n <= 0 then raise Domain
    else DefaultInt.fromInt64 ((_prim "intinf.bit_length" : int -> int64) n - 1)

  val orb = _prim "intinf.or" : int * int -> int
  val xorb = _prim "intinf.xor" : int * int -> int
  val andb = _prim "intinf.and" : int * int -> int
  fun notb (n : int) = ~1 - n

  val count = _prim "zext" : word -> int64
  fun << (n, bits) = (_prim "intinf.shl" : int * int64 -> int) (n, count bits)
  fun ~>> (n, bits) = (_prim "intinf.sar" : int * int64 -> int) (n, count bits)

  fun fmt radix (n : int) =
    if n >= ~0x4000000000000000 andalso n < 0x4000000000000000 then
      Digits.signed (radix, (_prim "intinf.low_bits" : int -> int64) n)
    else (_prim "intinf.to_string" : int * int64 -> string) (n, Scan.base radix)

  fun toString n = fmt StringCvt.DEC n

  fun scan radix read source =
    let
      val base = Scan.base radix
      val (negative, source) = Scan.integerPrefix base read source
    in
      case Scan.digits base read source of
        ("", _) => NONE
      | (digits, rest) =>
          let val n = (_prim "intinf.from_string" : string * int64 -> int) (digits, base)
          in SOME (if negative then ~n else n, rest)
          end
    end

  fun fromString s = StringCvt.scanString (scan StringCvt.DEC) s

  val op + : int * int -> int = op +
  val op - : int * int -> int = op -
  val op * : int * int -> int = op *
  val op div : int * int -> int = op div
  val op mod : int * int -> int = op mod
  val ~ : int -> int = ~
  val abs : int -> int = abs

  structure Order = Ordered (
    type t = int
    val less : t * t -> bool = op <
    val lessOrEqual : t * t -> bool = op <=)
  open Order
end

structure LargeInt : INTEGER = IntInf
