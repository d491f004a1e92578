signature PP_DESC =
sig
  structure PPS : PP_STREAM
  type pp_desc

  val hBox : pp_desc list -> pp_desc
  val vBox : PPS.indent * pp_desc list -> pp_desc
  val hvBox : PPS.indent * pp_desc list -> pp_desc
  val hovBox : PPS.indent * pp_desc list -> pp_desc
  val box : PPS.indent * pp_desc list -> pp_desc
  val style : PPS.style * pp_desc list -> pp_desc

  val string : string -> pp_desc
  val token : PPS.token -> pp_desc
  val nbSpace : int -> pp_desc
  val break : {nsp : int, offset : int} -> pp_desc
  val space : int -> pp_desc
  val cut : pp_desc
  val newline : pp_desc
  val control : (PPS.device -> unit) -> pp_desc

  val description : PPS.stream * pp_desc -> unit
end

functor PPDescFn (PPS : PP_STREAM) : PP_DESC =
struct
  structure PPS = PPS
  datatype pp_desc = Description of PPS.stream -> unit

  fun description (stream, Description write) = write stream

  fun between (first, parts, last) =
    Description (fn stream =>
      (first stream; app (fn part => description (stream, part)) parts; last stream))

  fun boxed opener (indent, parts) =
    between (fn stream => opener stream indent, parts, PPS.closeBox)
  fun command f argument = Description (fn stream => f stream argument)

  fun hBox parts = between (PPS.openHBox, parts, PPS.closeBox)
  val vBox = boxed PPS.openVBox
  val hvBox = boxed PPS.openHVBox
  val hovBox = boxed PPS.openHOVBox
  val box = boxed PPS.openBox
  fun style (style, parts) =
    between (fn stream => PPS.pushStyle (stream, style), parts, PPS.popStyle)

  val string = command PPS.string
  val token = command PPS.token
  val nbSpace = command PPS.nbSpace
  val break = command PPS.break
  val space = command PPS.space
  val cut = Description PPS.cut
  val newline = Description PPS.newline
  val control = command PPS.control
end
