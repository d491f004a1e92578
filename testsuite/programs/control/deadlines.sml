(* test: native *)
(* Signals make a wait neither end early nor start afresh. One that started afresh would never end. *)

val ticks = ref 0
val (tick, limit) = (Time.fromMilliseconds 2, Time.fromMilliseconds 60)
val () = MLton.Signal.setHandler (Posix.Signal.alrm, MLton.Signal.Handler.simple (fn () => ticks := !ticks + 1))
val () = MLton.Itimer.set (MLton.Itimer.Real, {interval = tick, value = tick})

fun check (label, wait) =
  let val clock = (ticks := 0; Timer.startRealTimer ())
  in
    wait ();
    print (concat
      [ label, if Time.>= (Timer.checkRealTimer clock, limit) then " waited" else " ended early"
      , if !ticks > 0 then ", interrupted\n" else "\n" ])
  end

val quiet = valOf (OS.IO.pollDesc (Posix.FileSys.fdToIOD (#infd (Posix.IO.pipe ()))))
val (near, _) : Socket.active UnixSock.stream_sock * Socket.active UnixSock.stream_sock = UnixSock.Strm.socketPair ()

val () = check ("sleep", fn () => OS.Process.sleep limit)
val () = check ("poll", fn () => ignore (OS.IO.poll ([OS.IO.pollIn quiet], SOME limit)))
val () = check ("poll of nothing", fn () => ignore (OS.IO.poll ([], SOME limit)))
val () = check ("select", fn () =>
  ignore (Socket.select {rds = [Socket.sockDesc near], wrs = [], exs = [], timeout = SOME limit}))
