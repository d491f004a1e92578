signature SCAN =
sig
  include FORMAT_ITEMS

  val scanf : string -> (char, 's) StringCvt.reader -> (fmt_item list, 's) StringCvt.reader
  val sscanf : string -> string -> fmt_item list option
end

structure Scan : SCAN =
struct
  open FormatDirectives ParserComb

  (* Lets `parser` see at most `width` characters, if there is a width. *)
  fun within width parser getc source =
    let
      fun limited (SOME 0, _) = NONE
        | limited (left, source) =
            Option.map (fn (c, rest) => (c, (Option.map (fn n => n - 1) left, rest))) (getc source)
    in
      Option.map (fn (value, (_, rest)) => (value, rest)) (parser limited (width, source))
    end

  fun integer radix =
    wrap (LargeInt.scan radix, fn n => INT (Int.fromLarge n) handle Overflow => LINT n)

  fun item letter =
    case letter of
      #"d" => integer StringCvt.DEC
    | #"o" => integer StringCvt.OCT
    | #"x" => integer StringCvt.HEX
    | #"X" => integer StringCvt.HEX
    | #"b" => wrap (Bool.scan, BOOL)
    | #"c" => wrap (fn getc => getc, CHR)
    | #"s" => wrap (zeroOrMore (eatChar (not o Char.isSpace)), STR o implode)
    | _ => wrap (Real.scan, REAL)

  (* White space may come before each conversion, and each word of the format. *)
  fun prepend (Text text, rest) =
        if Char.isSpace (String.sub (text, size text - 1)) then
          SpacedWords.precede (text, skipBefore Char.isSpace rest)
        else SpacedWords.precede (text, rest)
    | prepend (Convert {width, letter, ...}, rest) =
        seqWith op :: (skipBefore Char.isSpace (within width (item letter)), rest)

  fun scanf format = foldr prepend (result []) (parse format)
  fun sscanf format = StringCvt.scanString (scanf format)
end
