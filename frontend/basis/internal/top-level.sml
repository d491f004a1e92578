(* What the phrases of the top level call. The numbers are those of `Message`, in `flint_abi::session`. *)

structure TopLevel =
struct
  val tell = _prim "top.tell" : int64 * string -> unit

  val limits : ValueText.limits = {depth = 20, elements = 100, characters = 1000, length = 3000}

  fun send (width, view) = tell (1, ValueText.layOut (ValueText.render (limits, view), 0, width))

  fun show (width, value : 'a) = send (width, (_prim "value.view" : 'a -> ValueText.view) value)

  fun use name = tell (2, name)

  (* Any message sends pending output on its way, which should come before the report. *)
  fun uncaught exn = (tell (0, ""); Finish.describe exn; tell (4, ""))

  (* An exception that escapes from a thread, a finalizer or a signal's handler ends only the phrase too. *)
  fun start () = Finish.handler := SOME uncaught
end
