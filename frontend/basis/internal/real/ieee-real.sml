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

  fun approximation (class, sign, (digits, exponent)) : decimal_approx =
    let fun add (c, rest) = Index.fromIndex (Ascii.digitValue (RawString.code c)) :: rest
    in
      { class = class, sign = sign, digits = Vector.foldr add [] digits
      , exp = Index.fromIndex exponent }
    end

  fun digitText digits = RawString.concat (List.map (Digits.signedDecimal o Index.toIndex) digits)

  fun toString ({class, sign, digits, exp} : decimal_approx) =
    RawString.append
      ( if sign then "~" else ""
      , case class of
          NAN => "nan"
        | INF => "inf"
        | ZERO => "0.0"
        | _ => Decimal.exact (digitText digits, Index.toIndex exp) )

  fun scan read source =
    let
      fun convert (sign, Decimal.NotANumber) = approximation (NAN, sign, ("", 0))
        | convert (sign, Decimal.Infinite) = approximation (INF, sign, ("", 0))
        | convert (sign, Decimal.Finite (parts as (digits, _))) =
            approximation (if digits = "" then ZERO else NORMAL, sign, parts)
    in
      Option.map (fn (number, rest) => (convert number, rest)) (Decimal.scan read source)
    end

  fun fromString s = StringCvt.scanString scan s
end
