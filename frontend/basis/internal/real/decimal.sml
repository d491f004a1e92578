(* Reals written in decimal, apart from any binary format. *)

structure Decimal =
struct
  (* `Finite (digits, exponent)` is 0.digits times ten to the exponent. Its digits neither begin
     nor end with a zero, so zero has none. *)
  datatype magnitude = Finite of string * int64 | Infinite | NotANumber

  fun finite (digits, exponent : int64) =
    let
      fun isZero i = RawVector.get (digits, i) = #"0"
      fun back stop = if stop > 0 andalso isZero (stop - 1) then back (stop - 1) else stop
      val stop = back (RawString.length digits)
      fun forward start = if start < stop andalso isZero start then forward (start + 1) else start
      val start = forward 0
    in
      if start = stop then Finite ("", 0)
      else Finite (RawString.extract (digits, start, stop - start), exponent - start)
    end

  (* Orders finite magnitudes that are not zero. *)
  fun less ((digits, exponent : int64), (digits' : string, exponent')) =
    exponent < exponent' orelse (exponent = exponent' andalso digits < digits')

  (* Far beyond the range of any real. *)
  val exponentLimit : int64 = 1000000000

  (* Reads an exponent's sign, and folds `step` over its digits. If no whole exponent is there,
     reads nothing. *)
  fun foldExponent (step, zero) read source =
    case Scan.keyword "e" read source of
      NONE => (false, zero, source)
    | SOME rest =>
        let val (negative, rest) = Scan.sign read rest
        in
          case Scan.foldDigits (10, step, zero) read rest of
            SOME (n, rest) => (negative, n, rest)
          | NONE => (false, zero, source)
        end

  (* It saturates where no number of digits could bring the real back into range. *)
  fun scanExponent read source =
    let
      fun step (n, digit) = Index.smaller (n * 10 + digit, 1000 * exponentLimit)
      val (negative, n, rest) = foldExponent (step, 0) read source
    in
      (if negative then ~n else n, rest)
    end

  (* Gives whether the number is negative, and its magnitude but for any exponent that follows. *)
  fun scanMantissa read source =
    let
      val (negative, source) = Scan.sign read (StringCvt.skipWS read source)
      fun found (magnitude, rest) = SOME (negative, magnitude, rest)
    in
      case Scan.decimal read source of
        SOME ((whole, fraction), rest) =>
          found (finite (RawString.append (whole, fraction), RawString.length whole), rest)
      | NONE =>
          case Scan.keyword "inf" read source of
            SOME rest => found (Infinite, Option.getOpt (Scan.keyword "inity" read rest, rest))
          | NONE =>
              Option.mapPartial (fn rest => found (NotANumber, rest)) (Scan.keyword "nan" read source)
    end

  (* Gives whether the number is negative, and its magnitude. *)
  fun scan read source =
    case scanMantissa read source of
      SOME (negative, Finite (digits, point), rest) =>
        let
          val (scale, rest) = scanExponent read rest
          val magnitude =
            if digits = "" orelse point + scale <= ~exponentLimit then Finite ("", 0)
            else if point + scale >= exponentLimit then Infinite
            else Finite (digits, point + scale)
        in
          SOME ((negative, magnitude), rest)
        end
    | SOME (negative, magnitude, rest) => SOME ((negative, magnitude), rest)
    | NONE => NONE

  (* Splits what `real.digits` writes, such as "1.25e-3", into "1.25" and ~3. *)
  fun splitScientific text =
    let
      val marker = RawString.find (text, 0, #"e")
      fun read i = if i < RawString.length text then SOME (RawVector.get (text, i), i + 1) else NONE
    in
      (RawString.extract (text, 0, marker), #1 (scanExponent read marker))
    end

  fun fromScientific text =
    let
      val marker = RawString.find (text, 0, #"e")
      fun read i = if i < RawString.length text then SOME (RawVector.get (text, i), i + 1) else NONE
      (* The first digit is at 0, and the others follow the point. *)
      fun count last =
        if last > 1 andalso RawVector.get (text, last) = #"0" then count (last - 1) else last
      val digits =
        RawVector.tabulate (Index.larger (1, count (marker - 1)), fn i =>
          RawVector.get (text, if i = 0 then 0 else i + 1))
    in
      if RawVector.get (text, 0) = #"0" then ("", 0)
      else (digits, #1 (scanExponent read marker) + 1)
    end

  (* The form that `real.parse` reads. *)
  fun toScientific (digits, exponent : int64) =
    RawString.concat
      ["0.", digits, "0", if exponent < 0 then "e-" else "e", Digits.signedDecimal (abs exponent)]

  (* The form of `StringCvt.EXACT`. *)
  fun exact ("", _) = "0.0"
    | exact (digits, "0") = RawString.append ("0.", digits)
    | exact (digits, exponent) = RawString.concat ["0.", digits, "E", exponent]

  (* The form of `StringCvt.GEN`: the shorter of the fixed and the scientific notation, and the
     fixed one if they tie. The specification's reference conversion counts every exponent as one
     digit, and so do we. *)
  fun general ("", _) = "0"
    | general (digits, exponent) =
        let
          val count = RawString.length digits
          fun zeros n = RawString.repeat (#"0", n)
          fun pointAfter n =
            if n >= count then [digits, zeros (n - count)]
            else if n <= 0 then ["0.", zeros (~n), digits]
            else [RawString.extract (digits, 0, n), ".", RawString.extract (digits, n, count - n)]
          fun lengthWithPointAfter n =
            if n >= count then n else if n <= 0 then 2 - n + count else count + 1
          val scientificLength = lengthWithPointAfter 1 + (if exponent < 1 then 3 else 2)
        in
          RawString.concat
            (if lengthWithPointAfter exponent <= scientificLength then pointAfter exponent
             else pointAfter 1 @ ["E", Digits.signedDecimal (exponent - 1)])
        end
end
