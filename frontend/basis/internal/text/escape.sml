(* The escape sequences of SML and of C, on code points, for characters of either width. *)

structure Escape =
struct
  local
    val code = RawString.code
    fun text codes : string = RawVector.fromList (List.map RawString.fromCode codes)

    fun padded (prefix, radix, width, n) =
      RawString.append (prefix, StringCvt.padLeft #"0" width (Digits.signed (radix, n)))

    (* The letters that both languages use for the codes from 7 to 13. *)
    val letters = "abtnvfr"
    fun hasLetter (n : int64) = n >= 7 andalso n <= 13
    fun lettered n = text [code #"\\", code (RawVector.get (letters, n - 7))]

    fun fromLetter c =
      let val i = RawString.find (letters, 0, c)
      in if i < RawString.length letters then SOME (i + 7) else NONE
      end

    fun quoted n = text [code #"\\", n]
    fun isOneOf characters n =
      n < 128
      andalso RawString.find (characters, 0, RawString.fromCode n) < RawString.length characters

    fun universal (n : int64) =
      if n < 0x10000 then padded ("\\u", StringCvt.HEX, 4, n)
      else padded ("\\U", StringCvt.HEX, 8, n)

    (* Reads from `least` to `most` digits. The value saturates above every character. *)
    fun number (base, least : int64, most : int64) read source =
      let
        fun loop (count, n, source) =
          case if count < most then Scan.digit base read source else NONE of
            SOME (value, rest) =>
              loop (count + 1, Index.smaller (n * base + value, 0x100000000), rest)
          | NONE => if count < least then NONE else SOME (n, source)
      in
        loop (0, 0, source)
      end

    (* The escapes that the two languages share, after the backslash and `c`. *)
    fun common (#"u", _) read rest = number (16, 4, 4) read rest
      | common (#"U", _) read rest = number (16, 8, 8) read rest
      | common (#"^", _) read rest =
          (case read rest of
             SOME (c, rest) =>
               if c >= #"@" andalso c <= #"_" then SOME (code c - 64, rest) else NONE
           | NONE => NONE)
      | common (c, quotable) _ rest =
          if isOneOf quotable (code c) then SOME (code c, rest)
          else Option.map (fn n => (n, rest)) (fromLetter c)

    fun smlEscape read source =
      case read source of
        NONE => NONE
      | SOME (c, rest) =>
          if Ascii.isDigit (code c) then number (10, 3, 3) read source
          else common (c, "\\\"") read rest

    fun cEscape read source =
      case read source of
        NONE => NONE
      | SOME (#"x", rest) => number (16, 1, 0x7FFFFFFFFFFFFFFF) read rest
      | SOME (c, rest) =>
          if Ascii.isDigit (code c) then number (8, 1, 3) read source
          else common (c, "\\\"?'") read rest

    fun character (escape, maximum : int64) read source =
      case read source of
        NONE => NONE
      | SOME (#"\\", rest) =>
          Option.mapPartial (Option.filter (fn (n, _) => n <= maximum)) (escape read rest)
      | SOME (#"\"", _) => NONE
      | SOME (c, rest) => if Ascii.isPrint (code c) then SOME (code c, rest) else NONE
  in
    fun isPlainInSml n = Ascii.isPrint n andalso n <> code #"\\" andalso n <> code #"\""

    fun isPlainInC n = isPlainInSml n andalso n <> code #"?" andalso n <> code #"'"

    fun toSml n =
      if isPlainInSml n then text [n]
      else if Ascii.isPrint n then quoted n
      else if hasLetter n then lettered n
      else if n < 32 then text [code #"\\", code #"^", n + 64]
      else if n < 256 then padded ("\\", StringCvt.DEC, 3, n)
      else universal n

    fun toC n =
      if isPlainInC n then text [n]
      else if Ascii.isPrint n then quoted n
      else if hasLetter n then lettered n
      else if n < 256 then padded ("\\", StringCvt.OCT, 3, n)
      else universal n

    (* What follows a gap: white space between two backslashes. *)
    fun gap read source =
      case Option.mapPartial read (Scan.character #"\\" read source) of
        SOME (c, rest) =>
          if Ascii.isSpace (code c) then Scan.character #"\\" read (StringCvt.skipWS read rest)
          else NONE
      | NONE => NONE

    fun startsWithGap read source = Option.isSome (gap read source)

    fun skipGaps read source =
      case gap read source of SOME rest => skipGaps read rest | NONE => source

    (* These read one character whose code is at most `maximum`. *)
    fun scanSml maximum read source =
      case character (smlEscape, maximum) read (skipGaps read source) of
        SOME (n, rest) => SOME (n, skipGaps read rest)
      | NONE => NONE

    fun scanC maximum read source = character (cEscape, maximum) read source
  end
end
