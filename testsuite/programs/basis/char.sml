(* Characters: classes, escapes and scanning. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")
val all = List.tabulate (256, chr)

val () =
  line (map (fn test => Int.toString (length (List.filter test all)))
          [ Char.isAlpha, Char.isAlphaNum, Char.isAscii, Char.isCntrl, Char.isDigit, Char.isGraph
          , Char.isHexDigit, Char.isLower, Char.isPrint, Char.isPunct, Char.isSpace ])

val awkward = explode "\000\a\n\^[\"'?\\\127\255"
val () = line (map Char.toString awkward)
val () = line (map Char.toCString awkward)
val () = line [Bool.toString (List.all (fn c => Char.fromString (Char.toString c) = SOME c) all)]
val () = line [Bool.toString (List.all (fn c => Char.fromCString (Char.toCString c) = SOME c) all)]

fun code parse text = case parse text of SOME c => Int.toString (ord c) | NONE => "NONE"

(* A double quote must be escaped in both languages. *)
val () =
  line
    (map (code Char.fromString)
       ["\"", "'", "\n", "\\256", "\\65", "\\u0041", "\\^a", "\\ \\a", "\\ \\", "\\q"])
val () =
  line
    (map (code Char.fromCString) ["\"", "'", "\\7", "\\1011", "\\400", "\\x00041", "\\x100", "\\?"])
val () =
  line
    (map attempt
       [ fn () => str (chr 256)
       , fn () => str (Char.succ Char.maxChar)
       , fn () => str (Char.pred #"\000") ])
