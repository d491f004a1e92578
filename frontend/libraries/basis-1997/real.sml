(* In 1997 a NaN was quiet or signalling, and the class of a `decimal_approx` was its `kind`. *)

local
  structure Modern = IEEEReal

  structure Classes =
  struct
    datatype nan_mode = QUIET | SIGNALLING
    datatype float_class = NAN of nan_mode | INF | ZERO | NORMAL | SUBNORMAL
    type decimal_approx = {kind : float_class, sign : bool, digits : int list, exp : int}
  end
  open Classes

  fun oldClass Modern.NAN = NAN QUIET
    | oldClass Modern.INF = INF
    | oldClass Modern.ZERO = ZERO
    | oldClass Modern.NORMAL = NORMAL
    | oldClass Modern.SUBNORMAL = SUBNORMAL

  fun old {class, sign, digits, exp} = {kind = oldClass class, sign = sign, digits = digits, exp = exp}

  fun modern {kind, sign, digits, exp} =
    { sign = sign, digits = digits, exp = exp
    , class =
        case kind of
          NAN _ => Modern.NAN
        | INF => Modern.INF
        | ZERO => Modern.ZERO
        | NORMAL => Modern.NORMAL
        | SUBNORMAL => Modern.SUBNORMAL }
in
structure IEEEReal =
struct
  open Modern Classes
  val toString = toString o modern
  val fromString = Option.map old o fromString
end

structure Real =
struct
  open Real
  val (class, toDecimal, fromDecimal) = (oldClass o class, old o toDecimal, fromDecimal o modern)
end

structure Real64 =
struct
  open Real64
  val (class, toDecimal, fromDecimal) = (oldClass o class, old o toDecimal, fromDecimal o modern)
end

structure LargeReal = Real64
end
