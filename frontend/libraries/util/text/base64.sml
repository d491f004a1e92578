signature BASE64 =
sig
  exception Incomplete
  exception Invalid of int * char

  val isBase64 : char -> bool
  val encode : Word8Vector.vector -> string
  val encodeSlice : Word8VectorSlice.slice -> string
  val decode : string -> Word8Vector.vector
  val decodeSlice : substring -> Word8Vector.vector
  val decodeStrict : string -> Word8Vector.vector
  val decodeSliceStrict : substring -> Word8Vector.vector
end

(* RFC 4648, section 4. *)
structure Base64 : BASE64 =
struct
  exception Incomplete
  exception Invalid of int * char

  val alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

  fun isBase64 c = Char.isAlphaNum c orelse c = #"+" orelse c = #"/"

  fun valueOf c =
    if Char.isUpper c then ord c - ord #"A"
    else if Char.isLower c then ord c - ord #"a" + 26
    else if Char.isDigit c then ord c - ord #"0" + 52
    else if c = #"+" then 62
    else 63

  fun shiftRight (n, count) = Word.toInt (Word.>> (Word.fromInt n, Word.fromInt count))

  fun encodeSlice slice =
    let
      val count = Word8VectorSlice.length slice
      fun byte i = if i < count then Word8.toInt (Word8VectorSlice.sub (slice, i)) else 0
      fun digit n =
        let
          val (i, skipped) = (3 * (n div 4) + 6 * (n mod 4) div 8, 6 * (n mod 4) mod 8)
        in
          if i >= count then #"="
          else String.sub (alphabet, shiftRight (256 * byte i + byte (i + 1), 10 - skipped) mod 64)
        end
    in
      CharVector.tabulate (4 * ((count + 2) div 3), digit)
    end

  fun decodeSkipping isSkipped text =
    let
      (* Padding can only be the last one or two of a group of four, and ends the text. *)
      fun check (i, c, (digits, padding)) =
        if isBase64 c andalso padding = 0 then (digits + 1, 0)
        else if c = #"=" andalso (digits + padding) mod 4 >= 2 then (digits, padding + 1)
        else if isSkipped c then (digits, padding)
        else raise Invalid (i, c)
      val (count, padding) = CharVectorSlice.foldli check (0, 0) text
      val digits = Substring.concat (Substring.tokens (not o isBase64) text)
      fun digit i = valueOf (String.sub (digits, i))
      fun byte n =
        let val i = 4 * (n div 3) + n mod 3
        in Word8.fromInt (shiftRight (64 * digit i + digit (i + 1), 4 - 2 * (n mod 3))) end
    in
      if (count + padding) mod 4 <> 0 then raise Incomplete
      else Word8Vector.tabulate ((count + padding) div 4 * 3 - padding, byte)
    end

  val encode = encodeSlice o Word8VectorSlice.full
  val decodeSlice = decodeSkipping Char.isSpace
  val decodeSliceStrict = decodeSkipping (fn _ => false)
  val decode = decodeSlice o Substring.full
  val decodeStrict = decodeSliceStrict o Substring.full
end
