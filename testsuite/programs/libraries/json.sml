(* Parsing, printing, paths and decoders. *)

val parse = JSONParser.parse o JSONParser.openString
fun show value = JSONPrinter.print (TextIO.stdOut, value)

val sample =
  parse "\239\187\191{\"a\": [-1, 2.5e0, {\"b\": null}, []], /* c */\r\n \"s\": \"\\n\\u00e9\\ud83d\\ude00\\\"\", \"t\": true}"
val () = show sample
val () = JSONPrinter.print' {strm = TextIO.stdOut, pretty = true} sample
val () = show (parse "123456789012345678901234567890")

val () =
  app (fn text => show (parse text) handle Fail message => say message)
    [ "", "[1,]", "[1 2]", "{\"a\" 1}", "{1}", "\n\ntru", "01", "1.", "\"\\ud800\"", "\"\\q\""
    , "\"\255\"", "\"a" ]

val () =
  app (fn attempt => (attempt (); say "FAILED: a number that is not finite") handle Fail _ => ())
    (map (fn text => fn () => ignore (parse text)) ["1e999", "[-1e999]"]
     @ map (fn x => fn () => show (JSON.FLOAT x)) [Real.negInf, 0.0 / 0.0])

val several = JSONParser.openString "1 [2]"
val () =
  (show (JSONParser.parse several); show (JSONParser.parse several); JSONParser.close several)
val () = equal "closed" (raised (fn () => JSONParser.parse several), "Fail")

local
  open JSONUtil
in
  val () = show (replace (sample, [SEL "a", FIND (hasField "b"), SEL "b"], JSON.INT 7))
  val () = show (append (get (sample, [SEL "a"]), [SUB 3], [JSON.NULL]))
  val () = show (insert (parse "{\"x\": 1, \"y\": 2}", [], "y", JSON.NULL))
  val () =
    app (fn path => show (get (sample, path)) handle error => say (exnMessage error))
      [[SEL "z"], [SUB 0], [SEL "a", SUB 4], [SEL "t", SEL "u"]]
end

local
  open JSONDecode
  val person =
    dfltField "age" int 0 (reqField "name" string (succeed (fn name => fn age => (name, age))))
in
  val () =
    equal "fields"
      ( decodeString (array person) "[{\"name\": \"a\"}, {\"age\": 3, \"name\": \"b\"}]"
      , [("a", 0), ("b", 3)] )
  val () =
    equal "choices"
      ( decodeString (array (try (choose [int, map size string]))) "[1, \"ab\", null]"
      , [SOME 1, SOME 2, NONE] )
end

local
  structure P = JSONBufferPrinter
  val buffer = CharBuffer.new 0
  val printer = P.new buffer
in
  val () = (P.beginObject printer; equal "no key" (raised (fn () => P.null printer), "Fail"))
  val () =
    ( P.objectKey (printer, "k"); P.int (printer, ~1)
    ; equal "open" (raised (fn () => P.close printer), "Fail") )
  val () = (P.endObject printer; P.close printer; print (CharBuffer.contents buffer))
end
val () = report "JSON"
