functor PPStreamFn
  (structure Token : PP_TOKEN
   structure Device : PP_DEVICE
   sharing type Token.style = Device.style) :
sig
  include PP_STREAM
  val dump : TextIO.outstream * stream -> unit
end =
struct
  open Layout

  type device = Device.device
  type token = Token.token
  type style = Device.style

  (* `depth` boxes are open. What is in more than `maxDepth` of them is left out. *)
  datatype stream =
    Stream of
      { device : device, layout : layout, depth : int ref, maxDepth : int
      , styles : style list ref }

  val unlimited = 1000000000

  fun openStream device =
    let
      fun limit property = getOpt (property device, unlimited)
      val output =
        { space = fn count => Device.space (device, count)
        , newline = fn indent => (Device.newline device; Device.indent (device, indent)) }
      val lineWidth = limit Device.lineWidth
      val maxIndent = Int.min (limit Device.maxIndent, lineWidth - 1)
    in
      Stream
        { device = device
        , layout = new {output = output, lineWidth = lineWidth, maxIndent = maxIndent}
        , depth = ref 0, maxDepth = limit Device.maxDepth, styles = ref [] }
    end

  fun getDevice (Stream {device, ...}) = device
  fun dump (output, Stream {layout, ...}) = TextIO.output (output, describe layout)

  fun put (Stream {layout, depth, maxDepth, ...}) item =
    if !depth <= maxDepth then add (layout, item) else ()

  fun sized stream (text, width) =
    put stream (Text (width, fn () => Device.string (getDevice stream, text)))

  fun string stream text = sized stream (text, size text)
  fun nbSpace stream count = put stream (Space count)
  fun break stream spacing = put stream (Break spacing)
  fun space stream count = break stream {nsp = count, offset = 0}
  fun cut stream = space stream 0
  fun newline stream = put stream Newline
  fun control (Stream {layout, device, ...}) f = add (layout, Text (0, fn () => f device))

  fun openAs mode (stream as Stream {device, depth, maxDepth, ...}) indent =
    ( if !depth = maxDepth then sized stream (Device.ellipses device) else ()
    ; depth := !depth + 1
    ; put stream (Open (mode, indent)) )

  fun openHBox stream = openAs Never stream (Abs 0)
  val openVBox = openAs Always
  val openHVBox = openAs Together
  val openHOVBox = openAs AsNeeded
  val openBox = openAs AsNeededOrLeft

  fun closeBox (stream as Stream {depth, ...}) =
    if !depth = 0 then raise Fail "unmatched close box" else (put stream Close; depth := !depth - 1)

  fun pushStyle (stream as Stream {styles, ...}, style) =
    (styles := style :: !styles; control stream (fn device => Device.pushStyle (device, style)))

  fun popStyle (stream as Stream {styles, ...}) =
    case !styles of
      _ :: outer => (styles := outer; control stream Device.popStyle)
    | [] => raise Fail "unmatched popStyle"

  fun token (stream as Stream {device, styles, ...}) token =
    let
      val current = case !styles of style :: _ => style | [] => Device.defaultStyle device
      fun write () = sized stream (Token.string token, Token.size token)
    in
      if Device.sameStyle (current, Token.style token) then write ()
      else (pushStyle (stream, Token.style token); write (); popStyle stream)
    end

  fun flushStream (stream as Stream {device, layout, depth, ...}) =
    if !depth > 0 then (closeBox stream; flushStream stream)
    else (flush layout; Device.flush device)

  val closeStream = flushStream
end
