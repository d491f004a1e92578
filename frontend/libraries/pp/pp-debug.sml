(* Writes the name of each operation to `debugStrm`, with the state of the stream after it. *)
functor PPDebugFn (PP : sig include PP_STREAM val dump : TextIO.outstream * stream -> unit end) :
sig
  include PP_STREAM
  val debugStrm : TextIO.outstream ref
end =
struct
  open PP

  val debugStrm = ref TextIO.stdErr

  fun traced name f stream =
    (f stream; TextIO.output (!debugStrm, name ^ ": "); dump (!debugStrm, stream))

  fun tracedWith name f stream argument = traced name (fn stream => f stream argument) stream

  val flushStream = traced "flushStream" flushStream
  val closeStream = traced "closeStream" closeStream
  val openHBox = traced "openHBox" openHBox
  val openVBox = tracedWith "openVBox" openVBox
  val openHVBox = tracedWith "openHVBox" openHVBox
  val openHOVBox = tracedWith "openHOVBox" openHOVBox
  val openBox = tracedWith "openBox" openBox
  val closeBox = traced "closeBox" closeBox
  val string = tracedWith "string" string
  val token = tracedWith "token" token
  val nbSpace = tracedWith "nbSpace" nbSpace
  val break = tracedWith "break" break
  val space = tracedWith "space" space
  val cut = traced "cut" cut
  val newline = traced "newline" newline
  fun pushStyle (stream, style) = traced "pushStyle" (fn _ => PP.pushStyle (stream, style)) stream
  val popStyle = traced "popStyle" popStyle
  val control = tracedWith "control" control
end
