signature SML_OF_NJ =
sig
  structure Cont :
  sig
    type 'a cont

    val callcc : ('a cont -> 'a) -> 'a
    val isolate : ('a -> unit) -> 'a cont
    val throw : 'a cont -> 'a -> 'b
  end

  structure SysInfo :
  sig
    exception UNKNOWN
    datatype os_kind = BEOS | MACOS | OS2 | UNIX | WIN32

    val getHostArch : unit -> string
    val getOSKind : unit -> os_kind
    val getOSName : unit -> string
  end

  val exnHistory : exn -> string list
  val getCmdName : unit -> string
  val getArgs : unit -> string list
  val getAllArgs : unit -> string list
  val exportFn : string * (string * string list -> OS.Process.status) -> unit
  val exportML : string -> bool
end

structure SMLofNJ : SML_OF_NJ =
struct
  structure Cont =
  struct
    type 'a cont = 'a MLtonCont.t

    val callcc = MLtonCont.callcc
    val isolate = MLtonCont.isolate
    fun throw continuation value = MLtonCont.throw (continuation, value)
  end

  structure SysInfo =
  struct
    exception UNKNOWN
    datatype os_kind = BEOS | MACOS | OS2 | UNIX | WIN32

    fun getHostArch () = "AMD64"
    fun getOSKind () = UNIX
    fun getOSName () = "Linux"
  end

  val exnHistory = MLtonExn.history
  val getCmdName = CommandLine.name
  val getArgs = CommandLine.arguments
  fun getAllArgs () = getCmdName () :: getArgs ()

  (* Portable programs mention these in code that only SML/NJ runs, so they must compile. *)
  fun exportFn _ = raise Fail "SMLofNJ.exportFn: flintc does not support heap images"
  fun exportML _ = raise Fail "SMLofNJ.exportML: flintc does not support heap images"
end
