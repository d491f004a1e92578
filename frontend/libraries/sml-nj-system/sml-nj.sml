structure SMLofNJ =
struct
  open SMLofNJ

  (* SML/NJ would write an image that does this when it starts. Here the program is that image. *)
  fun exportFn (_ : string, main) : unit =
    OS.Process.exit (main (CommandLine.name (), CommandLine.arguments ()))

  structure IntervalTimer =
  struct
    fun tick () = Time.fromMicroseconds 1

    fun setIntTimer period =
      let val time = getOpt (period, Time.zeroTime)
      in MLton.Itimer.set (MLton.Itimer.Real, {interval = time, value = time}) end
  end

  structure Susp :>
  sig
    type 'a susp
    val delay : (unit -> 'a) -> 'a susp
    val force : 'a susp -> 'a
  end =
  struct
    datatype 'a state = Delayed of unit -> 'a | Forced of 'a
    type 'a susp = 'a state ref

    fun delay compute = ref (Delayed compute)

    fun force (ref (Forced value)) = value
      | force (cell as ref (Delayed compute)) =
          let val value = compute () in cell := Forced value; value end
  end

  structure Internals =
  struct
    structure GC =
    struct
      fun doGC (_ : int) = MLton.GC.collect ()

      (* The collector is silent unless a run-time option asks otherwise. *)
      fun messages (_ : bool) = ()
    end
  end
end
