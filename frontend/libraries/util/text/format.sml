signature FORMAT =
sig
  include FORMAT_ITEMS
  exception BadFmtList

  val format : string -> fmt_item list -> string
  val formatf : string -> (string -> unit) -> fmt_item list -> unit
end

structure Format : FORMAT =
struct
  open FormatDirectives

  exception BadFmtList

  fun convert (conversion as {flags, width, precision, letter} : conversion, item) =
    let
      val has = Char.contains flags
      val width = getOpt (width, 0)
      val padded = StringCvt.padLeft #" " width
      val minus = if has #"~" then "~" else "-"
      fun sign isNegative =
        if isNegative then minus else if has #"+" then "+" else if has #" " then " " else ""
      fun require letters = if Char.contains letters letter then () else raise BadFmtList

      fun integer n =
        let
          val (radix, base) =
            case (require "doxX"; letter) of
              #"d" => (StringCvt.DEC, "")
            | #"o" => (StringCvt.OCT, "0")
            | _ => (StringCvt.HEX, "0" ^ str letter)
          val prefix = sign (n < 0) ^ (if has #"#" then base else "")
          val zeros = if has #"0" then width - size prefix else 0
        in
          padded (prefix ^ StringCvt.padLeft #"0" zeros (LargeInt.fmt radix (abs n)))
        end

      fun real (value, {class, sign = isNegative, digits, exp}) =
        case (require "eEfFgG"; class) of
          IEEEReal.NAN => padded "nan"
        | IEEEReal.INF => padded (sign isNegative ^ "inf")
        | _ =>
            padded
              (sign (isNegative andalso class <> IEEEReal.ZERO)
               ^ FormatReals.magnitude
                   { letter = letter, precision = getOpt (precision, 6), keepsPoint = has #"#"
                   , minus = minus, value = value, digits = digits, exp = exp })

      fun string text =
        let val count = Int.min (size text, getOpt (precision, size text))
        in require "s"; padded (substring (text, 0, count)) end
    in
      case item of
        ATOM atom => string (Atom.toString atom)
      | STR text => string text
      | BOOL truth => (require "b"; padded (Bool.toString truth))
      | CHR c => (require "c"; padded (str c))
      | INT n => integer (Int.toLarge n)
      | LINT n => integer n
      | WORD w => integer (Word.toLargeInt w)
      | WORD8 w => integer (Word8.toLargeInt w)
      | LWORD w => integer (LargeWord.toLargeInt w)
      | REAL x => real (Real.toLarge x, Real.toDecimal x)
      | LREAL x => real (x, LargeReal.toDecimal x)
      | LEFT (width, item) => StringCvt.padRight #" " width (convert (conversion, item))
      | RIGHT (width, item) => StringCvt.padLeft #" " width (convert (conversion, item))
    end

  fun pieces ([], []) = []
    | pieces (Text text :: rest, items) = text :: pieces (rest, items)
    | pieces (Convert how :: rest, item :: items) = convert (how, item) :: pieces (rest, items)
    | pieces _ = raise BadFmtList

  fun format text =
    let val directives = parse text in fn items => concat (pieces (directives, items)) end

  fun formatf text = let val format = format text in fn consume => consume o format end
end
