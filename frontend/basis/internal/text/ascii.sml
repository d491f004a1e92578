(* The classes of ASCII characters, on code points, so that wide characters can share them. *)

structure Ascii =
struct
  local
    open Index
    fun between (code, low, high) =
      atMost (code - RawString.code low, RawString.code high - RawString.code low)
  in
    fun isUpper code = between (code, #"A", #"Z")
    fun isLower code = between (code, #"a", #"z")
    fun isDigit code = between (code, #"0", #"9")
    fun isGraph code = between (code, #"!", #"~")
    fun isPrint code = between (code, #" ", #"~")
    fun isAscii code = below (code, 128)
    fun isCntrl code = below (code, 32) orelse code = 127
    fun isSpace code = code = 32 orelse between (code, #"\t", #"\r")
    fun isAlpha code = isLower code orelse isUpper code
    fun isAlphaNum code = isAlpha code orelse isDigit code
    fun isPunct code = isGraph code andalso not (isAlphaNum code)
    fun isHexDigit code =
      isDigit code orelse between (code, #"a", #"f") orelse between (code, #"A", #"F")

    fun toLower code = if isUpper code then code + 32 else code
    fun toUpper code = if isLower code then code - 32 else code

    (* The value of a digit, where letters count from ten. Other characters are worth more than
       any radix. *)
    fun digitValue code =
      if isDigit code then code - RawString.code #"0"
      else if isAlpha code then toLower code - RawString.code #"a" + 10
      else 36
  end
end
