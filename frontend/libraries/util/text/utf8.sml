signature UTF8 =
sig
  type wchar = word
  datatype decode_strategy = STRICT | REPLACE
  exception Incomplete
  exception Invalid

  val maxCodePoint : wchar
  val replacementCodePoint : wchar

  val getWC : decode_strategy -> (char, 's) StringCvt.reader -> (wchar, 's) StringCvt.reader
  val getWCStrict : (char, 's) StringCvt.reader -> (wchar, 's) StringCvt.reader
  val getu : (char, 's) StringCvt.reader -> (wchar, 's) StringCvt.reader
  val encode : wchar -> string
  val isAscii : wchar -> bool
  val toAscii : wchar -> char
  val fromAscii : char -> wchar
  val toString : wchar -> string

  val size : string -> int
  val size' : substring -> int
  val explode : string -> wchar list
  val implode : wchar list -> string
  val map : (wchar -> wchar) -> string -> string
  val app : (wchar -> unit) -> string -> unit
  val fold : (wchar * 'a -> 'a) -> 'a -> string -> 'a
  val all : (wchar -> bool) -> string -> bool
  val exists : (wchar -> bool) -> string -> bool
end

structure UTF8 :> UTF8 =
struct
  type wchar = word
  datatype decode_strategy = STRICT | REPLACE
  exception Incomplete
  exception Invalid

  val maxCodePoint = 0wx10FFFF
  val replacementCodePoint = 0wxFFFD

  fun byte c = Word.fromInt (ord c)
  fun isAscii code = code < 0wx80
  fun toAscii code = chr (Word.toInt (Word.andb (code, 0wx7F)))
  fun fromAscii c = Word.andb (byte c, 0wx7F)

  (* The Unicode Standard, table 3-7. A replacement stands for the longest start of a valid
     sequence, or else for one byte. *)
  fun getWC strategy getc source =
    let
      fun bad (error, rest) =
        case strategy of STRICT => raise error | REPLACE => SOME (replacementCodePoint, rest)

      fun continue (code, 0, _, _, source) = SOME (code, source)
        | continue (code, wanted, low, high, source) =
            case getc source of
              NONE => bad (Incomplete, source)
            | SOME (c, rest) =>
                if byte c < low orelse byte c > high then bad (Invalid, source)
                else continue (0w64 * code + (byte c - 0wx80), wanted - 1, 0wx80, 0wxBF, rest)

      fun start (0wxE0, rest) = continue (0w0, 2, 0wxA0, 0wxBF, rest)
        | start (0wxED, rest) = continue (0wxD, 2, 0wx80, 0wx9F, rest)
        | start (0wxF0, rest) = continue (0w0, 3, 0wx90, 0wxBF, rest)
        | start (0wxF4, rest) = continue (0w4, 3, 0wx80, 0wx8F, rest)
        | start (lead, rest) =
            if lead < 0wxC2 orelse lead > 0wxF4 then bad (Invalid, rest)
            else if lead < 0wxE0 then continue (lead - 0wxC0, 1, 0wx80, 0wxBF, rest)
            else if lead < 0wxF0 then continue (lead - 0wxE0, 2, 0wx80, 0wxBF, rest)
            else continue (lead - 0wxF0, 3, 0wx80, 0wxBF, rest)
    in
      case getc source of
        NONE => NONE
      | SOME (c, rest) => if isAscii (byte c) then SOME (byte c, rest) else start (byte c, rest)
    end

  fun getWCStrict getc = getWC STRICT getc
  val getu = getWCStrict

  fun encode code =
    let
      fun bytes (lead, count) =
        CharVector.tabulate (count, fn i =>
          let val part = Word.>> (code, Word.fromInt (6 * (count - 1 - i)))
          in chr (Word.toInt (if i = 0 then lead + part else 0wx80 + part mod 0w64)) end)
    in
      if isAscii code then str (toAscii code)
      else if code < 0wx800 then bytes (0wxC0, 2)
      else if code < 0wx10000 then bytes (0wxE0, 3)
      else if code <= maxCodePoint then bytes (0wxF0, 4)
      else raise Invalid
    end

  fun toString code =
    if isAscii code then Char.toCString (toAscii code)
    else if code < 0wx10000 then "\\u" ^ StringCvt.padLeft #"0" 4 (Word.toString code)
    else if code <= maxCodePoint then "\\U" ^ StringCvt.padLeft #"0" 8 (Word.toString code)
    else raise Invalid

  fun next text = getWCStrict Substring.getc text

  fun foldSubstring f result text =
    case next text of
      SOME (code, rest) => foldSubstring f (f (code, result)) rest
    | NONE => result

  fun fold f seed = foldSubstring f seed o Substring.full
  val size' = foldSubstring (fn (_, count) => count + 1) 0
  val size = size' o Substring.full
  val explode = rev o fold op :: []
  val implode = concat o List.map encode
  fun map f = implode o List.map f o explode
  fun app f = fold (fn (code, ()) => f code) ()

  fun exists test =
    let
      fun search text =
        case next text of
          SOME (code, rest) => test code orelse search rest
        | NONE => false
    in
      search o Substring.full
    end

  fun all test = not o exists (not o test)
end
