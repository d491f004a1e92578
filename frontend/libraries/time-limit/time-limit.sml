structure TimeLimit :
sig
  exception TimeOut
  val timeLimit : Time.time -> ('a -> 'b) -> 'a -> 'b
end =
struct
  structure Thread = MLton.Thread

  exception TimeOut

  val alarm = MLton.Itimer.signal MLton.Itimer.Real

  (* Of the limits in force, the one that ends first: when, and the thread that waits for it. *)
  val earliest : (Time.time * unit Thread.t) option ref = ref NONE

  (* A timer of no length is no timer. *)
  fun enforce limit =
    let
      fun remaining (deadline, _) =
        let val (left, least) = (Time.- (deadline, Time.now ()), Time.fromMicroseconds 1)
        in if Time.< (left, least) then least else left end
      val value = getOpt (Option.map remaining limit, Time.zeroTime)
    in
      earliest := limit;
      MLton.Itimer.set (MLton.Itimer.Real, {value = value, interval = Time.zeroTime})
    end

  fun onAlarm interrupted =
    case !earliest of
      NONE => interrupted
    | limit as SOME (deadline, waiter) =>
        if Time.< (Time.now (), deadline) then (enforce limit; interrupted)
        else (enforce NONE; Thread.prepare (waiter, ()))

  (* `f` runs in a thread of its own, so that no handler within it can catch the time-out. *)
  fun timeLimit time f x =
    let
      val (outer, previous) = (!earliest, MLton.Signal.getHandler alarm)
      val deadline = Time.+ (Time.now (), time)
      val isEarliest = case outer of SOME (other, _) => Time.< (deadline, other) | NONE => true
      val outcome = ref (fn () => raise TimeOut)

      fun run waiter () =
        ( outcome :=
            (let val value = f x in fn () => value end handle error => fn () => raise error)
        ; Thread.switch (fn _ => (enforce NONE; Thread.prepare (waiter, ()))) )
    in
      MLton.Signal.setHandler (alarm, MLton.Signal.Handler.handler onAlarm);
      Thread.switch (fn waiter =>
        ( if isEarliest then enforce (SOME (deadline, waiter)) else ()
        ; Thread.prepare (Thread.new (run waiter), ()) ));
      MLton.Signal.setHandler (alarm, previous);
      enforce outer;
      !outcome ()
    end
end
