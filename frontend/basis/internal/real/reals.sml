(* Adds the conversions to and from decimal, which makes a `REAL`. *)

functor Reals (Format : REAL_FORMAT) : REAL =
struct
  structure IEEE = RawIEEEReal
  structure Arithmetic = RealArithmetic (Format)

  local
    structure R = Arithmetic

    val digits = _prim "real.digits" : R.real * int64 * int64 -> string
    fun shortest x = Decimal.fromScientific (digits (x, 0, 0))
    fun scientific (x, places) = digits (x, 1, places)
    fun fixed (x, places) = digits (x, 2, places)

    (* No real has more significant digits than this. *)
    val mostDigits : int64 = 800

    fun significant (x, count) =
      Decimal.fromScientific (scientific (x, Index.smaller (count, mostDigits) - 1))

    fun signedIf negative magnitude x =
      if R.isNan x then "nan"
      else
        let val text = if R.isFinite x then magnitude x else "inf"
        in if negative x then RawString.append ("~", text) else text
        end

    (* As in MLton, only the exact format shows the sign of a zero. *)
    fun signed magnitude = signedIf (fn x => R.< (x, R.zero)) magnitude

    fun count (NONE, default, _) = default
      | count (SOME n, _, least) =
          if n < least orelse n > RawArray.maximumLength then raise Size else Index.toIndex n

    fun withExponent (text, exponent) = RawString.concat [text, "E", Digits.signedDecimal exponent]

    fun nearest parts = (_prim "real.parse" : string -> R.real) (Decimal.toScientific parts)

    (* The primitive rounds to nearest. For another direction, compare the exact digits of its
       result with those that were read, and step to the neighbour if it lies on the wrong side. *)
    fun directed (outward, parts) =
      let val x = nearest parts
      in
        if R.== (x, R.zero) then (if outward then R.minPos else x)
        else if not (R.isFinite x) then (if outward then x else R.maxFinite)
        else if outward then
          (if Decimal.less (significant (x, mostDigits), parts) then R.awayFromZero x else x)
        else if Decimal.less (parts, significant (x, mostDigits)) then R.towardZero x
        else x
      end

    fun assemble (mode, negative, magnitude) =
      let
        val x =
          case (magnitude, mode) of
            (Decimal.NotANumber, _) => R.nan
          | (Decimal.Infinite, _) => R.posInf
          | (Decimal.Finite ("", _), _) => R.zero
          | (Decimal.Finite parts, IEEE.TO_NEAREST) => nearest parts
          | (Decimal.Finite parts, _) =>
              directed (mode = (if negative then IEEE.TO_NEGINF else IEEE.TO_POSINF), parts)
      in
        if negative then R.~ x else x
      end
  in
    (* A bad precision raises as soon as it is given, before the real is. *)
    fun fmt StringCvt.EXACT =
          signedIf R.signBit
            ((fn (digits, power) => Decimal.exact (digits, Digits.signedDecimal power)) o shortest)
      | fmt (StringCvt.FIX places) =
          let val places = count (places, 6, 0) in signed (fn x => fixed (x, places)) end
      | fmt (StringCvt.SCI places) =
          let val places = count (places, 6, 0)
          in signed (fn x => withExponent (Decimal.splitScientific (scientific (x, places))))
          end
      | fmt (StringCvt.GEN most) =
          let val most = count (most, 12, 1)
          in signed (fn x => Decimal.general (significant (x, most)))
          end

    fun toString x = signed (fn x => Decimal.general (significant (x, 12))) x

    fun scan read source =
      case Decimal.scan read source of
        SOME ((negative, magnitude), rest) =>
          SOME (assemble (IEEE.getRoundingMode (), negative, magnitude), rest)
      | NONE => NONE

    fun fromString s = StringCvt.scanString scan s

    fun toDecimal x =
      let val (digits, exponent) = if R.isFinite x then shortest x else ("", 0)
      in IEEE.approximation (R.class x, R.signBit x, digits, Index.fromIndex exponent)
      end

    fun fromDecimal ({class, sign, digits, exp} : IEEE.decimal_approx) =
      let
        val limit = Decimal.exponentLimit
        val exponent = Index.larger (~limit, Index.smaller (Index.toIndex exp, limit))
        val magnitude =
          case class of
            IEEE.NAN => Decimal.NotANumber
          | IEEE.INF => Decimal.Infinite
          | IEEE.ZERO => Decimal.Finite ("", 0)
          | _ => Decimal.finite (IEEE.digitText digits, exponent)
      in
        if List.all (fn digit => digit >= 0 andalso digit <= 9) digits then
          SOME (assemble (IEEE.TO_NEAREST, sign, magnitude))
        else NONE
      end
  end

  open Arithmetic
end
