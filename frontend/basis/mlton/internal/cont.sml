structure MLtonCont :> MLTON_CONT =
struct
  (* Why `Control.capture` has returned. The frames must not keep any of it alive afterwards. *)
  datatype 'a visit = First of 'a t -> 'a | Value of 'a | Computation of unit -> 'a | Over

  and 'a t = Captured of 'a visit ref * Control.frames | Derived of (unit -> 'a) -> unit

  fun callcc receiver =
    let
      val inbox = ref (First receiver)
      val wasChoosing = !Control.isChoosing
      val frames = Control.capture ()
      val visit = !inbox
    in
      inbox := Over;
      Deferral.depth := 0;
      if wasChoosing then () else Control.abandonChoice ();
      case visit of
        First receiver => receiver (Captured (inbox, frames))
      | Value value => value
      | Computation compute => compute ()
      | Over => Control.never ()
    end

  fun throw' (Captured (inbox, frames), compute) =
        Control.never (inbox := Computation compute; Control.resume frames)
    | throw' (Derived enter, compute) = Control.never (enter compute)

  fun throw (Captured (inbox, frames), value) = Control.never (inbox := Value value; Control.resume frames)
    | throw (derived, value) = throw' (derived, fn () => value)

  fun prepend (continuation, f) = Derived (fn compute => throw' (continuation, f o compute))

  fun isolate f = Derived (fn compute =>
    Control.detach
      (fn () => (Deferral.depth := 0; Control.abandonChoice (); f (compute ())), Finish.normally))
end
