(* What continuations, threads and signal handlers are made of.

   An interrupt is taken only at a call, a throw or in a loop. So code that has none is atomic, and several
   functions here and in the files that use this one rely on that. *)

structure Control =
struct
  (* The rest of a computation. The primitives give it the type `exn`, and it is never looked into. *)
  type frames = exn

  val capture = _prim "control.capture" : unit -> frames
  val suspend = _prim "control.suspend" : unit -> frames
  val resume = _prim "control.resume" : frames -> unit

  (* The result of an expression that does not return, though its type does not say so. *)
  fun never () = raise Fail "unreachable"

  (* Runs `work` with no callers, and then `finish`, which must not return. *)
  fun detach (work, finish) : unit =
    ( (_prim "control.abandon" : unit -> unit) ()
    ; (work (); finish ()) handle exn => Finish.uncaught exn
    )

  (* How many atomic sections are open. *)
  val depth : int64 ref = ref 0

  (* The interrupts that have come and are not yet handled, as `control.pending` numbers them. *)
  val waiting : word64 ref = ref 0w0
  val deliver : (unit -> unit) ref = ref (fn () => ())

  fun deliverIfDue () =
    if !waiting <> 0w0 andalso !depth = 0 andalso !Deferral.depth = 0 then !deliver () else ()

  fun atomicBegin () = depth := !depth + 1

  fun atomicEnd () =
    if !depth = 0 then raise Fail "Thread.atomicEnd" else (depth := !depth - 1; deliverIfDue ())

  (* Whether the argument of `Thread.switch` is running, as it is during a signal's handler. *)
  val isChoosing = ref false

  (* Ends the switch, and its atomic section, that a throw has left. *)
  fun abandonChoice () = if !isChoosing then (isChoosing := false; atomicEnd ()) else ()

  fun atomically work =
    (atomicBegin (); (work () handle exn => (atomicEnd (); raise exn)) before atomicEnd ())
end
