functor JSONOutput (type outstream val output : outstream * string -> unit) :>
  JSON_STREAM_OUTPUT where type outstream = outstream =
struct
  type outstream = outstream

  (* What may come next. The `bool` says whether an item has come before. *)
  datatype place =
    Top | InArray of bool * place | InObject of bool * place | AfterKey of place | Closed

  type printer = {stream : outstream, isPretty : bool, place : place ref, depth : int ref}

  fun new' {strm, pretty} = {stream = strm, isPretty = pretty, place = ref Top, depth = ref 0}
  fun new stream = new' {strm = stream, pretty = false}

  fun write ({stream, ...} : printer, text) = output (stream, text)

  fun refuse ({place = ref Closed, ...} : printer, _) = raise Fail "the JSON printer is closed"
    | refuse (_, what) = raise Fail (what ^ " cannot come here in JSON")

  fun newline (printer : printer, indent) =
    if #isPretty printer then write (printer, StringCvt.padRight #" " (1 + indent) "\n") else ()

  fun separate (printer : printer, isLater) =
    (if isLater then write (printer, ",") else (); newline (printer, 4 * !(#depth printer)))

  fun startValue (printer as {place, ...} : printer, text) =
    ( case !place of
        Top => ()
      | InArray (isLater, outer) => (separate (printer, isLater); place := InArray (true, outer))
      | AfterKey outer => place := InObject (true, outer)
      | _ => refuse (printer, "a value")
    ; write (printer, text) )

  fun unit code = "\\u" ^ StringCvt.padLeft #"0" 4 (Word.toString code)

  fun escape code =
    case code of
      0wx08 => "\\b" | 0wx09 => "\\t" | 0wx0A => "\\n" | 0wx0C => "\\f" | 0wx0D => "\\r"
    | 0wx22 => "\\\"" | 0wx5C => "\\\\"
    | _ =>
        if code >= 0wx20 andalso code < 0wx7F then str (UTF8.toAscii code)
        else if code < 0wx10000 then unit code
        else unit (0wxD800 + (code - 0wx10000) div 0wx400) ^ unit (0wxDC00 + code mod 0wx400)

  fun quoted text =
    if CharVector.all (fn c => Char.isPrint c andalso c <> #"\"" andalso c <> #"\\") text then
      concat ["\"", text, "\""]
    else concat ("\"" :: map escape (UTF8.explode text) @ ["\""])

  val withMinus = String.map (fn #"~" => #"-" | c => c)

  fun null printer = startValue (printer, "null")
  fun boolean (printer, truth) = startValue (printer, Bool.toString truth)
  fun int (printer, n) = startValue (printer, withMinus (Int.toString n))
  fun integer (printer, n) = startValue (printer, withMinus (IntInf.toString n))
  fun float (printer, x) =
    if Real.isFinite x then startValue (printer, withMinus (Real.fmt (StringCvt.GEN (SOME 17)) x))
    else raise Fail ("JSON has no number " ^ Real.toString x)
  fun string (printer, text) = startValue (printer, quoted text)

  fun enter (printer as {place, depth, ...} : printer, bracket, inside) =
    (startValue (printer, bracket); place := inside (false, !place); depth := !depth + 1)

  fun leave (printer as {place, depth, ...} : printer, bracket, outer) =
    ( newline (printer, 4 * !depth - 2)
    ; write (printer, bracket)
    ; place := outer
    ; depth := !depth - 1 )

  fun beginArray printer = enter (printer, "[", InArray)
  fun beginObject printer = enter (printer, "{", InObject)

  fun endArray (printer : printer) =
    case !(#place printer) of
      InArray (_, outer) => leave (printer, "]", outer)
    | _ => refuse (printer, "the end of an array")

  fun endObject (printer : printer) =
    case !(#place printer) of
      InObject (_, outer) => leave (printer, "}", outer)
    | _ => refuse (printer, "the end of an object")

  fun objectKey (printer as {place, isPretty, ...} : printer, key) =
    case !place of
      InObject (isLater, outer) =>
        ( separate (printer, isLater)
        ; write (printer, quoted key ^ (if isPretty then " : " else ":"))
        ; place := AfterKey outer )
    | _ => refuse (printer, "a key")

  fun close (printer as {place, ...} : printer) =
    case !place of
      Top => (write (printer, "\n"); place := Closed)
    | Closed => ()
    | _ => refuse (printer, "the end of the text")

  fun value (printer, json) =
    case json of
      JSON.NULL => null printer
    | JSON.BOOL truth => boolean (printer, truth)
    | JSON.INT n => integer (printer, n)
    | JSON.FLOAT x => float (printer, x)
    | JSON.STRING text => string (printer, text)
    | JSON.ARRAY items =>
        (beginArray printer; app (fn item => value (printer, item)) items; endArray printer)
    | JSON.OBJECT fields =>
        ( beginObject printer
        ; app (fn (key, item) => (objectKey (printer, key); value (printer, item))) fields
        ; endObject printer )
end
