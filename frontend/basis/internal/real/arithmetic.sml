(* The part of `REAL` that has nothing to do with text. *)

functor RealArithmetic (Format : REAL_FORMAT) =
struct
  open Format

  structure IEEE = RawIEEEReal

  val toBits = _prim "real.to_bits" : real -> word64
  val fromBits = _prim "real.from_bits" : word64 -> real
  val andb = _prim "and" : word64 * word64 -> word64
  val orb = _prim "or" : word64 * word64 -> word64

  (* The neighbours of a real that is not zero. *)
  fun awayFromZero x = fromBits (toBits x + 0w1)
  fun towardZero x = fromBits (toBits x - 0w1)

  val radix = 2

  val op + = _prim "real.add" : real * real -> real
  val op - = _prim "real.sub" : real * real -> real
  val op * = _prim "real.mul" : real * real -> real
  val op / = _prim "real.div" : real * real -> real
  val ~ = _prim "real.neg" : real -> real
  val abs = _prim "real.abs" : real -> real
  val op < = _prim "real.lt" : real * real -> bool
  val op <= = _prim "real.le" : real * real -> bool
  val == = _prim "real.eq" : real * real -> bool

  fun x > y = y < x
  fun x >= y = y <= x
  fun != (x, y) = not (== (x, y))
  val *+ = fusedMultiplyAdd
  fun *- (x, y, z) = *+ (x, y, ~z)

  fun isNan x = != (x, x)
  fun isFinite x = abs x <= maxFinite
  fun isNormal x = abs x >= minNormalPos andalso isFinite x
  fun unordered (x, y) = isNan x orelse isNan y
  fun ?= (x, y) = not (x < y orelse x > y)

  fun class x =
    if isNormal x then IEEE.NORMAL
    else if == (x, zero) then IEEE.ZERO
    else if isFinite x then IEEE.SUBNORMAL
    else if isNan x then IEEE.NAN
    else IEEE.INF

  fun checkFloat x = if isFinite x then x else raise (if isNan x then Div else Overflow)

  (* Each inner choice is one instruction. *)
  fun min (x, y) = if isNan x then y else if y < x then y else x
  fun max (x, y) = if isNan x then y else if x < y then y else x

  fun compare (x, y) =
    if x < y then LESS
    else if x > y then GREATER
    else if == (x, y) then EQUAL
    else raise IEEE.Unordered

  fun compareReal (x, y) =
    if x < y then IEEE.LESS
    else if x > y then IEEE.GREATER
    else if == (x, y) then IEEE.EQUAL
    else IEEE.UNORDERED

  fun sign x = if x > zero then 1 else if x < zero then ~1 else if isNan x then raise Domain else 0
  fun signBit x = andb (toBits x, signMask) <> 0w0
  fun sameSign (x, y) = signBit x = signBit y
  fun copySign (x, y) = fromBits (orb (toBits (abs x), andb (toBits y, signMask)))

  fun nextAfter (x, target) =
    if unordered (x, target) then nan
    else if not (isFinite x) then x
    else if == (x, target) then target
    else if == (x, zero) then copySign (minPos, target)
    else if (x < target) = (x > zero) then awayFromZero x
    else towardZero x

  fun rem (x, y) =
    narrow ((_import "fmod" pure : real64 * real64 -> real64;) (toLarge x, toLarge y))

  fun toManExp x =
    let val (mantissa, exponent) = Rounding.decompose (toLarge x)
    in {man = narrow mantissa, exp = Index.fromIndex exponent}
    end

  fun fromManExp {man, exp} = narrow (Rounding.scale (toLarge man, Index.toIndex exp))

  val realFloor = _prim "real.floor" : real -> real
  fun realCeil x = ~ (realFloor (~ x))
  fun realTrunc x = narrow (Rounding.toIntegral Rounding.towardZero (toLarge x))
  fun realRound x = narrow (Rounding.toIntegral Rounding.nearest (toLarge x))

  fun split x =
    let val whole = realTrunc x
    in {whole = whole, frac = copySign (if == (whole, x) then zero else x - whole, x)}
    end

  fun realMod x = #frac (split x)

  fun floor x = Rounding.toInt Rounding.down (toLarge x)
  fun ceil x = Rounding.toInt Rounding.up (toLarge x)
  fun trunc x = Rounding.toInt Rounding.towardZero (toLarge x)
  fun round x = Rounding.toInt Rounding.nearest (toLarge x)

  fun roundIn IEEE.TO_NEAREST x = Rounding.nearest x
    | roundIn IEEE.TO_NEGINF x = Rounding.down x
    | roundIn IEEE.TO_POSINF x = Rounding.up x
    | roundIn IEEE.TO_ZERO x = Rounding.towardZero x

  fun toInt mode x = Rounding.toInt (roundIn mode) (toLarge x)
  fun toLargeInt mode x = Rounding.toLargeInt (roundIn mode) (toLarge x)

  val fromInt64 = _prim "real.from_int" : int64 -> real

  fun fromLargeInt n =
    case Rounding.shorten n of
      (bits, 0) => fromInt64 bits
    | (bits, dropped) => narrow (Rounding.scale (toLarge (fromInt64 bits), dropped))

  fun fromInt n = DefaultInt.choose (fromInt64, fromLargeInt) n

  structure Math =
  struct
    open Math

    (* C gives one for a base of magnitude one and an exponent that is not finite. *)
    fun pow (x, y) = if isFinite y orelse != (abs x, one) then Math.pow (x, y) else nan

    (* The specification keeps the sign of an infinity. *)
    fun cosh x = if == (x, negInf) then x else Math.cosh x
  end
end
