structure ANSITermDev :
sig
  include PP_DEVICE where type style = ANSITerm.style list
  val openDev : {dst : TextIO.outstream, wid : int} -> device
  val styleMode : device * bool option -> bool
end =
struct
  open TextDevice

  type style = ANSITerm.style list
  type device = {isStyled : bool ref, styles : style list ref} text_device

  fun isTerminal stream = Posix.ProcEnv.isatty (MLton.TextIO.outFd stream) handle Fail _ => false

  fun openDev (target as {dst, ...}) : device =
    onStream {isStyled = ref (isTerminal dst), styles = ref []} target

  fun styleMode (Device {extra = {isStyled, styles}, ...} : device, mode) =
    case (mode, !styles) of
      (NONE, _) => !isStyled
    | (SOME mode, []) => !isStyled before isStyled := mode
    | (SOME _, _ :: _) => raise Fail "the style mode cannot change while a style is in force"

  fun sameStyle (one : style, other) = one = other
  fun defaultStyle _ = []

  fun send (_, []) = ()
    | send (device, style) =
        if styleMode (device, NONE) then string (device, ANSITerm.toString style) else ()

  fun pushStyle (device as Device {extra = {styles, ...}, ...} : device, style) =
    (styles := style :: !styles; send (device, style))

  (* A terminal has no stack, so the outer styles are set afresh. *)
  fun popStyle (device as Device {extra = {styles, ...}, ...} : device) =
    case !styles of
      [] => ()
    | [] :: outer => styles := outer
    | _ :: outer => (styles := outer; send (device, ANSITerm.RESET :: List.concat (rev outer)))
end

structure ANSITermPP =
struct
  structure Tok :
  sig
    include PP_TOKEN where type style = ANSITermDev.style
    val token : style * string -> token
  end =
  struct
    type style = ANSITermDev.style
    datatype token = Token of style * string

    val token = Token
    fun style (Token (style, _)) = style
    fun string (Token (_, text)) = text
    val size = String.size o string
  end

  local
    structure Stream : PP_STREAM = PPStreamFn (structure Token = Tok structure Device = ANSITermDev)
  in
    open Stream
  end

  val openOut = openStream o ANSITermDev.openDev
end
