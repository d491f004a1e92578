(* Rounding to integers, and scaling by powers of two. Widening a `real32` is exact, so both
   widths use these functions on `real64`. None depends on the rounding mode. *)

structure Rounding =
struct
  local
    open Index

    val toBits = _prim "real.to_bits" : real64 -> int64
    val fromBits = _prim "real.from_bits" : int64 -> real64
    val andb = _prim "and" : int64 * int64 -> int64
    val orb = _prim "or" : int64 * int64 -> int64
    val shiftRight = _prim "shr" : int64 * int64 -> int64
    val equal = _prim "real.eq" : real64 * real64 -> bool
    val toReal = _prim "real.from_int" : int64 -> real64
    val toLarge = _prim "intinf.from_int" : int64 -> intinf

    (* From 2^52 on, every real is an integer. A NaN is not small. *)
    fun isSmall (x : real64) = abs x < 4503599627370496.0

    fun biasedExponent x = andb (shiftRight (toBits x, 52), 0x7FF)
    fun fraction x = andb (toBits x, 0xFFFFFFFFFFFFF)
  in
    (* The four ways to round a small real. *)
    val towardZero = _prim "real.truncate" : real64 -> int64
    fun down x = let val n = towardZero x in n - (if toReal n > x then 1 else 0) end
    fun up x = let val n = towardZero x in n + (if toReal n < x then 1 else 0) end

    fun nearest x =
      let
        val n = towardZero x
        val distance = abs ((_prim "real.sub" : real64 * real64 -> real64) (x, toReal n))
      in
        if distance < 0.5 orelse (equal (distance, 0.5) andalso andb (n, 1) = 0) then n
        else if x < 0.0 then n - 1
        else n + 1
      end

    (*@noinline*) (*@cold*)
    fun largeToInteger x =
      let val mantissa = fraction x + 0x10000000000000
      in
        if biasedExponent x = 0x7FF then raise (if fraction x = 0 then Overflow else Domain)
        else
          (_prim "intinf.shl" : intinf * int64 -> intinf)
            (toLarge (if x < 0.0 then 0 - mantissa else mantissa), biasedExponent x - 1075)
      end

    (* A fixed `int` does without big integers, so that a `noalloc` function can round. *)
    (*@noinline*) (*@cold*)
    fun largeToInt x =
      if not DefaultInt.isFixed then DefaultInt.fromLarge (largeToInteger x)
      else if ~9223372036854775808.0 <= x andalso x < 9223372036854775808.0 then
        DefaultInt.fromInt64 (towardZero x)
      else raise (if equal (x, x) then Overflow else Domain)

    fun toInt round x = if isSmall x then DefaultInt.fromInt64 (round x) else largeToInt x
    fun toLargeInt round x = if isSmall x then toLarge (round x) else largeToInteger x

    (* Keeps the sign, which matters when the result is zero. *)
    fun toIntegral round x =
      if isSmall x then
        fromBits (orb (toBits (toReal (round x)), andb (toBits x, ~0x8000000000000000)))
      else x

    (* `x` times two to the power of `n`. *)
    fun scale (x, n) =
      (_import "ldexp" pure : real64 * int32 -> real64;)
        (x, (_prim "sext" : int64 -> int32) (larger (~10000, smaller (n, 10000))))

    (* The mantissa, from a half up to one, and the exponent. Zeros and reals that are not finite
       are their own mantissa. *)
    fun decompose x : real64 * int64 =
      case biasedExponent x of
        0x7FF => (x, 0)
      | 0 =>
          if fraction x = 0 then (x, 0)
          else let val (mantissa, n) = decompose (scale (x, 64)) in (mantissa, n - 64) end
      | biased =>
          (fromBits (orb (andb (toBits x, ~0x7FF0000000000001), 0x3FE0000000000000)), biased - 1022)

    (* Cuts an integer down to 62 bits, and tells how many went. The lowest bit is set if any that
       went was, so that the result rounds to a real just as the integer does. *)
    fun shorten (n : intinf) =
      let
        val dropped = larger (0, (_prim "intinf.bit_length" : intinf -> int64) n - 62)
        val high = (_prim "intinf.sar" : intinf * int64 -> intinf) (n, dropped)
        val exact = (_prim "intinf.shl" : intinf * int64 -> intinf) (high, dropped) = n
        val bits = (_prim "intinf.low_bits" : intinf -> int64) high
      in
        (if exact then bits else orb (bits, 1), dropped)
      end
  end
end
