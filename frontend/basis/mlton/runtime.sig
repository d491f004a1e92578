signature MLTON_EXN =
sig
  val addExnMessager : (exn -> string option) -> unit
  val history : exn -> string list
  val defaultTopLevelHandler : exn -> 'a
  val getTopLevelHandler : unit -> exn -> unit
  val setTopLevelHandler : (exn -> unit) -> unit
  val topLevelHandler : exn -> 'a
end

signature MLTON_GC =
sig
  val collect : unit -> unit
  val pack : unit -> unit
  val unpack : unit -> unit
  val setMessages : bool -> unit
  val setSummary : bool -> unit

  structure Statistics :
  sig
    val bytesAllocated : unit -> intinf
    val lastBytesLive : unit -> intinf
    val maxBytesLive : unit -> intinf
    val numCopyingGCs : unit -> intinf
    val numMarkCompactGCs : unit -> intinf
    val numMinorGCs : unit -> intinf
  end
end

signature MLTON_PROFILE =
sig
  structure Data :
  sig
    type t

    val equals : t * t -> bool
    val free : t -> unit
    val malloc : unit -> t
    val write : t * string -> unit
  end

  val isOn : bool
  val withData : Data.t * (unit -> 'a) -> 'a
end

signature MLTON_RUSAGE =
sig
  type t = {utime : Time.time, stime : Time.time}

  val measureGC : bool -> unit
  val rusage : unit -> {children : t, gc : t, self : t}
end
