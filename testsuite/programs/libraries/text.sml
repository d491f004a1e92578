(* Formatting, scanning, encodings and command lines. *)

local
  open Format
  fun show (text, items) =
    say (text ^ " [" ^ (format text items handle error => exnName error) ^ "]")
  fun reals text =
    say (String.concatWith " "
      (text :: map (fn x => format text [REAL x]) [0.0, ~2.5, 0.125, 9.9999999, 1234567.0, 0.00001234, Real.negInf]))
  val item =
    fn INT n => Int.toString n | STR s => s | CHR c => str c | REAL x => Real.toString x | _ => "?"
  fun scan (text, input) =
    say (case Scan.sscanf text input of SOME items => ListFormat.listToString item items | NONE => "no match")
in
  val () =
    app (fn (text, x, digits) => if format text [REAL x] = digits then () else show (text, [REAL x]))
      [ ("%.2f", 2.675, "2.67"), ("%.2f", 1.005, "1.00"), ("%.2f", ~1.015, "-1.01"), ("%.2f", 0.005, "0.01")
      , ("%.2f", 0.375, "0.38"), ("%.2e", 2.675, "2.67e00"), ("%.3g", 1.015, "1.01"), ("%.0e", 2.5e10, "3e10") ]
  val () =
    app show
      [ ("%5d %05d %+d %~d", [INT ~3, INT ~3, INT 0, LINT ~3])
      , ("%#x %#08X %#o", [INT ~255, WORD 0w255, WORD8 0w8] )
      , ("%3s %.2s %c %b %%", [STR "a", ATOM (Atom.atom "abc"), CHR #"c", BOOL true])
      , ("%s|%s", [LEFT (3, STR "l"), RIGHT (3, STR "r")])
      , ("%", []), ("%.3d", [INT 1]), ("%d", []), ("%d", [STR "1"]), ("", [INT 1]) ]
  val () = app reals ["%f", "%.0f", "%+.2f", "%e", "%~.1E", "%g", "%.3g", "%#g"]
  val () =
    app scan [("%d,%x", " -1 , ff"), ("%2d%s %c", "123ab z"), ("x=%f", "x=1.5e3"), ("%d", "x")]
end

local
  open FormatComb
in
  val () =
    say (format (list int o sp 1 o option string o pad center 4 int o fit left 3 int) [1, 2] (SOME "s") 7 1234)
end

val scanList = ListFormat.scan {init = "[", sep = ", ", final = "]", scan = Int.scan StringCvt.DEC}
val () =
  equal "lists"
    (map (StringCvt.scanString scanList) ["[ 1 ,2]", "[ ]", "[1,]"], [SOME [1, 2], SOME [], NONE])

(* The examples of RFC 4648. *)
val () =
  app
    (fn (plain, coded) =>
       equal "Base64"
         ( (Base64.encode (Byte.stringToBytes plain), Byte.bytesToString (Base64.decodeStrict coded))
         , (coded, plain)) )
    [ ("", ""), ("f", "Zg=="), ("fo", "Zm8="), ("foo", "Zm9v"), ("foobar", "Zm9vYmFy")
    , ("\251\255\254", "+//+") ]
val () =
  equal "bad Base64"
    ( map (fn text => raised (fn () => Base64.decode text)) ["Z g\n==", "Zg=", "Z===", "Zg==Zg==", "Z*=="]
    , ["nothing", "Incomplete", "Invalid", "Invalid", "Invalid"] )

val codes = [0w0, 0wx7F, 0wx80, 0wx7FF, 0wx800, 0wxD7FF, 0wxFFFF, 0wx10000, 0wx10FFFF]
val () = equal "UTF-8" ((UTF8.explode (UTF8.implode codes), size (UTF8.implode codes)), (codes, 23))
val () =
  equal "bad UTF-8"
    ( map (fn text => raised (fn () => UTF8.size text)) ["\226\130", "\192\128", "\237\160\128", "\244\144\128\128"]
    , ["Incomplete", "Invalid", "Invalid", "Invalid"] )
val () =
  equal "replacement"
    ( StringCvt.scanString (ParserComb.zeroOrMore (UTF8.getWC UTF8.REPLACE)) "\226\130a\128"
    , SOME [0wxFFFD, 0wx61, 0wxFFFD] )

val () =
  equal "distance"
    ( map EditDistance.distance [("kitten", "sitting"), ("ab", "ba"), ("ca", "abc"), ("", "ab")]
    , [3, 1, 3, 2] )
val () =
  equal "CharMap"
    ( map (CharMap.mapChr (CharMap.mkCharMap {default = 0, bindings = [("ab", 1)]})) [#"b", #"\255"]
    , [1, 0] )
val () = equal "ANSITerm" (ANSITerm.toString [ANSITerm.FG ANSITerm.Red, ANSITerm.BF], "\027[31;1m")
val () = report "encodings"

local
  open GetOpt
  val options =
    [ {short = "aA", long = ["all"], desc = NoArg (fn () => "all"), help = "Everything"}
    , {short = "o", long = ["out"], desc = ReqArg (fn file => "out:" ^ file, "FILE"), help = "Two\nlines"}
    , {short = "", long = ["also"], desc = OptArg (fn n => "also:" ^ Option.getOpt (n, ""), "N"), help = "More"} ]
  fun run (order, line) =
    let val (found, others) = getOpt {argOrder = order, options = options, errFn = say} (String.tokens Char.isSpace line)
    in say (String.concatWith " " (found @ "/" :: others)) end
in
  val () = print (usageInfo {header = "usage:", options = options})
  val () =
    app run
      [ (Permute, "-aAox y --out z --als --also=1 - -- -a"), (RequireOrder, "-a y -a")
      , (ReturnInOrder (fn word => "<" ^ word ^ ">"), "y -a"), (Permute, "-q --al --all=1 -o") ]
end
