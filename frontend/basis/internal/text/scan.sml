(* The pieces that the scanners of numbers, times and dates are made of. *)

structure Scan =
struct
  fun base StringCvt.BIN : int64 = 2
    | base StringCvt.OCT = 8
    | base StringCvt.DEC = 10
    | base StringCvt.HEX = 16

  (* What follows the character `wanted`, if that comes next. *)
  fun character (wanted : char) read source =
    case read source of
      SOME (c, rest) => if c = wanted then SOME rest else NONE
    | NONE => NONE

  (* What follows a word, if that comes next when each character is passed through `normalise`. *)
  fun matching normalise word read source =
    let
      fun from (i, source) =
        if i = RawString.length word then SOME source
        else
          case read source of
            SOME (c, rest) =>
              if normalise c = RawVector.get (word, i) then from (Index.+ (i, 1), rest) else NONE
          | NONE => NONE
    in
      from (0, source)
    end

  fun literal word read source = matching (fn c => c) word read source

  (* Matches a lower-case word in either case. *)
  fun keyword word read source =
    matching (RawString.fromCode o Ascii.toLower o RawString.code) word read source

  (* Reads an optional sign, and tells whether it was negative. *)
  fun sign read source =
    case read source of
      SOME (#"~", rest) => (true, rest)
    | SOME (#"-", rest) => (true, rest)
    | SOME (#"+", rest) => (false, rest)
    | _ => (false, source)

  fun digit (base : int64) read source =
    case read source of
      SOME (c, rest) =>
        let val value = Ascii.digitValue (RawString.code c)
        in if value < base then SOME (value, rest) else NONE
        end
    | NONE => NONE

  fun startsWithDigit base read source =
    case digit base read source of SOME _ => true | NONE => false

  (* Folds over one or more digits. *)
  fun foldDigits (base, step, initial) read source =
    let
      fun loop (result, source) =
        case digit base read source of
          SOME (value, rest) => loop (step (result, value), rest)
        | NONE => SOME (result, source)
    in
      case digit base read source of
        SOME (value, rest) => loop (step (initial, value), rest)
      | NONE => NONE
    end

  (* The text of zero or more digits. *)
  fun digits (base : int64) read source =
    StringCvt.splitl (fn c => Ascii.digitValue (RawString.code c) < base) read source

  (* Skips one of the prefixes, but only if a digit follows: in "0xg" the zero is the number. *)
  fun skipPrefix (_, []) _ source = source
    | skipPrefix (base, prefix :: others) read source =
        case literal prefix read source of
          SOME rest =>
            if startsWithDigit base read rest then rest else skipPrefix (base, others) read source
        | NONE => skipPrefix (base, others) read source

  (* Reads all that comes before the digits of an integer, and tells whether it is negative. *)
  fun integerPrefix base read source =
    let val (negative, source) = sign read (StringCvt.skipWS read source)
    in (negative, if base = 16 then skipPrefix (base, ["0x", "0X"]) read source else source)
    end

  (* Reads `[0-9]+(\.[0-9]+)?` or `\.[0-9]+`, as the digits before and after the point. *)
  fun decimal read source =
    let
      val (whole, source) = digits 10 read source
      val (fraction, source) =
        case character #"." read source of
          SOME rest => if startsWithDigit 10 read rest then digits 10 read rest else ("", source)
        | NONE => ("", source)
    in
      if whole = "" andalso fraction = "" then NONE else SOME ((whole, fraction), source)
    end
end
