(* Wide characters and strings. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")

val text : WideString.string = "a\u00E9 \u20AC\U0001F600"

val () = line (map (Int.toString o WideChar.ord) (WideString.explode text))
val () = line [WideString.toString text, WideString.toString (WideString.map WideChar.toUpper text)]
val () = line (map WideString.toString (WideString.tokens WideChar.isSpace text))
val () = line [Bool.toString (WideString.fromString (WideString.toString text) = SOME text)]
val () = line [Bool.toString (WideString.< ("\u00FF", "\u0100"))]
val () = line [attempt (fn () => WideChar.toString (WideChar.chr (WideChar.maxOrd + 1)))]
val () =
  line [Int.toString (WideCharVectorSlice.length (WideSubstring.triml 2 (WideSubstring.full text)))]
