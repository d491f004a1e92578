signature PP_STREAM =
sig
  type device
  type stream
  type token
  type style
  datatype indent = Abs of int | Rel of int

  val openStream : device -> stream
  val flushStream : stream -> unit
  val closeStream : stream -> unit
  val getDevice : stream -> device

  val openHBox : stream -> unit
  val openVBox : stream -> indent -> unit
  val openHVBox : stream -> indent -> unit
  val openHOVBox : stream -> indent -> unit
  val openBox : stream -> indent -> unit
  val closeBox : stream -> unit

  val string : stream -> string -> unit
  val token : stream -> token -> unit
  val nbSpace : stream -> int -> unit
  val break : stream -> {nsp : int, offset : int} -> unit
  val space : stream -> int -> unit
  val cut : stream -> unit
  val newline : stream -> unit

  val pushStyle : stream * style -> unit
  val popStyle : stream -> unit
  val control : stream -> (device -> unit) -> unit
end
