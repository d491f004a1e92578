(* C's `poll`, which serves `OS.IO.poll`, `Socket.select` and non-blocking streams. *)

structure Poll =
struct
  val input : word16 = 0wx1
  val priority : word16 = 0wx2
  val output : word16 = 0wx4

  local
    val andb = _prim "and" : word16 * word16 -> word16
    val orb = _prim "or" : word16 * word16 -> word16

    val errorOrHangUp : word16 = 0wx18
    val notOpen : word16 = 0wx20

    (* After an error or a hang-up, neither reading nor writing blocks. *)
    fun interpret (wanted, reported) =
      if andb (reported, notOpen) <> 0w0 then Libc.failWith SystemError.badDescriptor
      else if andb (reported, errorOrHangUp) <> 0w0 then
        andb (wanted, orb (reported, orb (input, output)))
      else andb (wanted, reported)

    (* The timeout of `poll`. It is rounded up, so that a wait is never too short. *)
    fun millisecondsUntil NONE : int32 = ~1
      | millisecondsUntil (SOME deadline) =
          let val left = (Index.larger (0, deadline - Clocks.ticks ()) + 999999) div 1000000
          in Libc.truncate (Index.smaller (left, 0x7FFFFFFF))
          end
  in
    (* Gives the events that occurred, for each request in turn, by a deadline in `Clocks.ticks`. *)
    fun wait (requests : (int32 * word16) list, deadline) =
      let
        val requests = RawVector.fromList requests
        val count = RawVector.length requests
        val entries = Libc.record (8 * count)
        fun write (i, (descriptor, events)) =
          ( Libc.set32 (entries, 8 * Index.toIndex i, descriptor)
          ; Libc.set16 (entries, 8 * Index.toIndex i + 4, events)
          )
        fun read (i, (_, events), rest) =
          interpret (events, Libc.get16 (entries, 8 * Index.toIndex i + 6)) :: rest
        val poll = _import "poll" : Libc.record * int64 * int32 -> int32;
        fun await () =
          if Libc.retry (fn () => poll (entries, count, millisecondsUntil deadline)) = 0
            andalso millisecondsUntil deadline <> 0
          then await ()
          else ()
      in
        Vector.appi write requests;
        await ();
        Vector.foldri read [] requests
      end

    fun isReady request = wait ([request], SOME 0) <> [0w0]
    fun block request = ignore (wait ([request], NONE))
  end
end
