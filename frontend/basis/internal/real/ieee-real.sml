(* `IEEEReal`, and the conversions of its digit lists that `Real` also needs. *)

structure RawIEEEReal =
struct
  exception Unordered

  datatype real_order = LESS | EQUAL | GREATER | UNORDERED
  datatype float_class = NAN | INF | ZERO | NORMAL | SUBNORMAL
  datatype rounding_mode = TO_NEAREST | TO_NEGINF | TO_POSINF | TO_ZERO

  fun setRoundingMode mode =
    (_prim "real.set_rounding" : int64 -> unit)
      (case mode of TO_NEAREST => 0 | TO_NEGINF => 1 | TO_POSINF => 2 | TO_ZERO => 3)

  fun getRoundingMode () =
    case (_prim "real.get_rounding" : unit -> int64) () of
      0 => TO_NEAREST
    | 1 => TO_NEGINF
    | 2 => TO_POSINF
    | _ => TO_ZERO

  type decimal_approx = {class : float_class, sign : bool, digits : int list, exp : int}

  fun approximation (class, sign, digits, exponent) : decimal_approx =
    let fun add (c, rest) = Index.fromIndex (Ascii.digitValue (RawString.code c)) :: rest
    in {class = class, sign = sign, digits = Vector.foldr add [] digits, exp = exponent}
    end

  fun digitText digits = RawString.concat (List.map (Digits.signedDecimal o Index.toIndex) digits)

  fun toString ({class, sign, digits, exp} : decimal_approx) =
    RawString.append
      ( if sign then "~" else ""
      , case class of
          NAN => "nan"
        | INF => "inf"
        | ZERO => "0.0"
        | _ => Decimal.exact (digitText digits, Int.toString exp) )

  (* A number whose exponent does not fit an `int` is infinite, or zero. *)
  fun scan read source =
    let
      val toLarge = _prim "intinf.from_int" : int64 -> intinf
      fun plain (class, sign) = approximation (class, sign, "", 0)
      fun convert (sign, Decimal.NotANumber, rest) = (plain (NAN, sign), rest)
        | convert (sign, Decimal.Infinite, rest) = (plain (INF, sign), rest)
        | convert (sign, Decimal.Finite (digits, point), rest) =
            let
              val (negative, scale, rest) =
                Decimal.foldExponent (fn (n, digit) => n * 10 + toLarge digit, 0) read rest
              val exponent = toLarge point + (if negative then ~scale else scale)
            in
              ( if digits = "" then plain (ZERO, sign)
                else
                  approximation (NORMAL, sign, digits, DefaultInt.fromLarge exponent)
                  handle Overflow => plain (if exponent > 0 then INF else ZERO, sign)
              , rest )
            end
    in
      Option.map convert (Decimal.scanMantissa read source)
    end

  fun fromString s = StringCvt.scanString scan s
end
