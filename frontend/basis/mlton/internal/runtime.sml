structure MLtonExn : MLTON_EXN =
struct
  fun addExnMessager messager = ExceptionText.messagers := messager :: !ExceptionText.messagers

  fun history exn =
    String.tokens (fn c => c = #"\000") ((_prim "exn.backtrace" : exn * int64 -> string) (exn, 1))

  (* The calls before these do not return, but their types do not say so. *)
  fun defaultTopLevelHandler exn = (Finish.report exn; raise exn)
  fun topLevelHandler exn = (Finish.uncaught exn; raise exn)

  fun getTopLevelHandler () = Option.getOpt (!Finish.handler, Finish.report)
  fun setTopLevelHandler handler = Finish.handler := SOME handler
end

structure MLtonGC : MLTON_GC =
struct
  val collect = _prim "sys.collect" : unit -> unit

  (* Every full collection fits the heap to the live data, and it grows again on demand. *)
  val pack = collect
  fun unpack () = ()

  fun configure (setting, on) =
    (_prim "sys.configure" : int64 * int64 -> unit) (setting, if on then 1 else 0)
  fun setMessages on = configure (0, on)
  fun setSummary on = configure (1, on)

  structure Statistics =
  struct
    fun bytesAllocated () = Clocks.measure 5
    fun lastBytesLive () = Clocks.measure 6
    fun maxBytesLive () = Clocks.measure 7
    fun numMinorGCs () = Clocks.measure 8
    fun numCopyingGCs () = Clocks.measure 9
    (* Full collections always copy. *)
    fun numMarkCompactGCs () : intinf = 0
  end
end

(* As in MLton when it does not profile. *)
structure MLtonProfile :> MLTON_PROFILE =
struct
  structure Data =
  struct
    type t = unit ref

    fun equals (left : t, right) = left = right
    fun free (_ : t) = ()
    fun malloc () = ref ()
    fun write (_ : t, _ : string) = ()
  end

  val isOn = false
  fun withData (_ : Data.t, action) = action ()
end

structure MLtonRusage : MLTON_RUSAGE =
struct
  type t = {utime : Time.time, stime : Time.time}

  (* The collector's time is always measured. *)
  fun measureGC (_ : bool) = ()

  fun rusage () =
    { gc = {utime = Time.fromNanoseconds (Clocks.collector ()), stime = Time.zeroTime}
    , self = PosixProcEnv.usage 0, children = PosixProcEnv.usage ~1 }
end
