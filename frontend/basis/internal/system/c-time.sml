(* Times in C's units. *)

structure CTime =
struct
  local
    fun toInt64 n = Int64.fromLarge n handle Overflow => Libc.invalid ()
  in
    fun fromSeconds seconds = Time.fromSeconds (Int64.toLarge seconds)
    fun toSeconds time = toInt64 (Time.toSeconds time)

    (* A `timespec` or a `timeval` at an offset. *)
    fun getTimespec (record, offset : int64) =
      Time.+
        ( fromSeconds (Libc.get64 (record, offset))
        , Time.fromNanoseconds (Int64.toLarge (Libc.get64 (record, offset + 8))) )

    fun getTimeval (record, offset : int64) =
      Time.+
        ( fromSeconds (Libc.get64 (record, offset))
        , Time.fromMicroseconds (Int64.toLarge (Libc.get64 (record, offset + 8))) )

    fun setTimespec (record, offset : int64, time) =
      let val (seconds, nanoseconds) = IntInf.divMod (Time.toNanoseconds time, 1000000000)
      in
        Libc.set64 (record, offset, toInt64 seconds);
        Libc.set64 (record, offset + 8, toInt64 nanoseconds)
      end

    (* When a wait that starts now must end, in `Clocks.ticks`. Over a century is as good as longer. *)
    fun deadline time =
      if Time.< (time, Time.zeroTime) then Libc.invalid ()
      else Clocks.ticks () + toInt64 (IntInf.min (Time.toNanoseconds time, 0x4000000000000000))

    (* Gives the time that was left when a signal cut the sleep short. *)
    fun sleep time =
      if Time.<= (time, Time.zeroTime) then Time.zeroTime
      else
        let
          val (wanted, left) = (Libc.record 16, Libc.record 16)
          val nanosleep = _import "nanosleep" : Libc.record * Libc.record -> int32;
        in
          setTimespec (wanted, 0, time);
          if nanosleep (wanted, left) = 0 then Time.zeroTime
          else if Libc.errno () = SystemError.interrupted then getTimespec (left, 0)
          else Libc.fail ()
        end

    fun sleepUntil deadline =
      let val left = deadline - Clocks.ticks ()
      in
        if left <= 0 then ()
        else (ignore (sleep (Time.fromNanoseconds (Int64.toLarge left))); sleepUntil deadline)
      end
  end
end
