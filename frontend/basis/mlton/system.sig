signature MLTON_IO =
sig
  type instream
  type outstream

  val inFd : instream -> PosixTypes.file_desc
  val outFd : outstream -> PosixTypes.file_desc
  val newIn : PosixTypes.file_desc * string -> instream
  val newOut : PosixTypes.file_desc * string -> outstream
  val mkstemp : string -> string * outstream
  val mkstemps : {prefix : string, suffix : string} -> string * outstream
  val tempPrefix : string -> string
end

signature MLTON_TEXT_IO = MLTON_IO
signature MLTON_BIN_IO = MLTON_IO

signature MLTON_PROC_ENV =
sig
  type gid

  val setenv : {name : string, value : string} -> unit
  val setgroups : gid list -> unit
end

signature MLTON_RANDOM =
sig
  val alphaNumChar : unit -> char
  val alphaNumString : int -> string
  val rand : unit -> word
  val srand : word -> unit
  val seed : unit -> word option
  val useed : unit -> word option
end

signature MLTON_RLIMIT =
sig
  structure RLim :
  sig
    type t
    val castFromSysWord : word64 -> t
    val castToSysWord : t -> word64
  end

  type t

  val coreFileSize : t
  val cpuTime : t
  val dataSize : t
  val fileSize : t
  val lockedInMemorySize : t
  val numFiles : t
  val numProcesses : t
  val residentSetSize : t
  val stackSize : t
  val virtualMemorySize : t

  val infinity : RLim.t
  val get : t -> {hard : RLim.t, soft : RLim.t}
  val set : t * {hard : RLim.t, soft : RLim.t} -> unit
end
