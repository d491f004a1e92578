(* String and StringCvt. *)

fun quote text = "\"" ^ String.toString text ^ "\""
fun show label text = print (label ^ ": " ^ (text () handle e => "raises " ^ exnName e) ^ "\n")
fun strings list = String.concatWith " " (map quote list)
fun option NONE = "NONE" | option (SOME text) = quote text
fun isComma c = c = #","

val () = show "extract at the end" (fn () => quote (String.extract ("abc", 3, NONE)))
val () = show "extract past the end" (fn () => String.extract ("abc", 4, NONE))
val () = show "substring of a huge size" (fn () => substring ("abc", 1, valOf Int.maxInt))
val () = show "sub" (fn () => str (String.sub ("abc", ~1)))
val () = show "concat" (fn () =>
  strings [concat [], concat ["a"], concat ["a", "", "bc"], "" ^ "d" ^ ""])
val () = show "concatWith" (fn () =>
  strings (map (String.concatWith ", ") [[], ["a"], ["", ""], ["a", "b", "c"]]))
val () = show "fields" (fn () => strings (String.fields isComma ",a,,bc,"))
val () = show "fields of nothing" (fn () => strings (String.fields isComma ""))
val () = show "tokens" (fn () => strings (String.tokens isComma ",a,,bc,"))
val () = show "translate" (fn () => String.translate (fn #"a" => "" | c => implode [c, c]) "abac")
val () = show "translate, growing" (fn () => String.translate (fn #"a" => "0123456789" | c => str c) "xaybaz")
val () = show "translate, nothing" (fn () => String.translate str "" ^ String.translate (fn _ => "") "abc")
val () = show "affixes" (fn () =>
  String.concatWith " " (map Bool.toString
    [ String.isPrefix "" "", String.isPrefix "ab" "a", String.isSuffix "bc" "abc", String.isSubstring "" ""
    , String.isSubstring "aab" "aaab", String.isSubstring "abd" "abcabc" ]))
val () = show "bytes compare unsigned" (fn () =>
  String.concatWith " " (map Bool.toString ["a" < "\200", "ab" < "abc", "b" <= "abc", "a\000" > "a"]))
val () = show "fromString" (fn () =>
  String.concatWith " " (map (option o String.fromString) ["", "a\\nb", "a\"b", "a\\q", "\\q", "\\ \\", "a\\ \\b", "\n"]))
val () = show "fromCString" (fn () =>
  String.concatWith " " (map (option o String.fromCString) ["\\x41\\101'", "a\"b", "\\8"]))
val () = show "toCString" (fn () => String.toCString "\^A1?\"")
val () = show "pad" (fn () =>
  strings
    [StringCvt.padLeft #"." 4 "ab", StringCvt.padRight #"." 4 "ab", StringCvt.padLeft #"." ~4 "ab"])
val () = show "splitl" (fn () =>
  let val (word, rest) = StringCvt.splitl Char.isAlpha Substring.getc (Substring.full "ab \t c")
  in strings [word, Substring.string (StringCvt.skipWS Substring.getc rest)]
  end)

(* Short pieces are copied in words, by a different route for each range of sizes. *)
val text = CharVector.tabulate (40, fn i => chr (65 + i))
fun survives n =
  explode (concat ["<", substring (text, 1, n), ">"])
  = #"<" :: List.tabulate (n, fn i => String.sub (text, 1 + i)) @ [#">"]
val () = show "every size" (fn () => Bool.toString (List.all survives (List.tabulate (40, fn n => n))))
