functor Characters (eqtype t val minChar : t val maxChar : t val maxOrd : int) : CHAR =
struct
  open Index

  type char = t
  type string = t vector

  val minChar = minChar
  val maxChar = maxChar
  val maxOrd = maxOrd

  val code = _prim "zext" : char -> int64
  val fromCode = _prim "zext" : int64 -> char

  fun ord c = fromIndex (code c)
  fun checked n = if atMost (n, code maxChar) then fromCode n else raise Chr
  fun chr n = checked (toIndex n)
  fun succ c = checked (code c + 1)
  fun pred c = checked (code c - 1)

  fun contains (s : string) c =
    let fun from i = i < RawVector.length s andalso (RawVector.get (s, i) = c orelse from (i + 1))
    in from 0
    end

  fun notContains s c = not (contains s c)

  fun toLower c = fromCode (Ascii.toLower (code c))
  fun toUpper c = fromCode (Ascii.toUpper (code c))
  fun isAscii c = Ascii.isAscii (code c)
  fun isAlpha c = Ascii.isAlpha (code c)
  fun isAlphaNum c = Ascii.isAlphaNum (code c)
  fun isCntrl c = Ascii.isCntrl (code c)
  fun isDigit c = Ascii.isDigit (code c)
  fun isGraph c = Ascii.isGraph (code c)
  fun isHexDigit c = Ascii.isHexDigit (code c)
  fun isLower c = Ascii.isLower (code c)
  fun isPrint c = Ascii.isPrint (code c)
  fun isSpace c = Ascii.isSpace (code c)
  fun isPunct c = Ascii.isPunct (code c)
  fun isUpper c = Ascii.isUpper (code c)

  fun toString c = Escape.toSml (code c)
  fun toCString c = Escape.toC (code c)

  fun decoded (SOME (n, rest)) = SOME (fromCode n, rest)
    | decoded NONE = NONE

  fun scan read source = decoded (Escape.scanSml (code maxChar) read source)
  fun fromString s = StringCvt.scanString scan s
  fun fromCString s = StringCvt.scanString (fn read => decoded o Escape.scanC (code maxChar) read) s

  structure Order = Ordered (
    type t = char
    val less = _prim "ult" : char * char -> bool
    val lessOrEqual = _prim "ule" : char * char -> bool)
  open Order
end
