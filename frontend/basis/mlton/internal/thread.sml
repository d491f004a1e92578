structure MLtonThread :> MLTON_THREAD =
struct
  structure AtomicState = struct datatype t = NonAtomic | Atomic of int end

  val atomically = Control.atomically
  val atomicBegin = Control.atomicBegin
  val atomicEnd = Control.atomicEnd

  fun atomicState () =
    case !Control.depth of 0 => AtomicState.NonAtomic | depth => AtomicState.Atomic (Index.fromIndex depth)

  (* How to enter a thread. That happens within an atomic section, which the thread then ends. *)
  datatype entry = Spent | Resume of place ref | Start of unit -> unit

  (* A thread's frames are captured last, after the argument of `switch` has had the thread. Whatever
     they mention lives as long as they do, so the next thread goes through here too. *)
  and place = Running | Leaving of entry | Waiting of Control.frames

  structure Runnable = struct type t = entry ref end

  datatype 'a delivery = Nothing | Value of 'a | Computation of unit -> 'a
  datatype 'a state = Dead | Paused of 'a delivery ref * place ref | Derived of (unit -> 'a) -> entry
  type 'a t = 'a state ref

  fun claim thread =
    case !thread of Dead => raise Fail "prepend to a Dead thread" | state => (thread := Dead; state)

  fun entry (Paused (inbox, place), compute) = (inbox := Computation compute; Resume place)
    | entry (Derived make, compute) = make compute
    | entry (Dead, _) = Spent

  fun fallOff () = (Finish.complain "Thread didn't exit properly.\n"; Finish.stop 1)

  fun new body =
    ref (Derived (fn compute =>
      Start (fn () => Control.detach (fn () => (atomicEnd (); body (compute ())), fallOff))))

  fun prepend (thread, f) =
    let val state = claim thread
    in ref (Derived (fn compute => entry (state, f o compute)))
    end

  fun prepare (thread, value) =
    case claim thread of
      Paused (inbox, place) => (inbox := Value value; ref (Resume place))
    | state => ref (entry (state, fn () => value))

  fun take runnable =
    case !runnable of Spent => raise Fail "switch to a Dead thread" | entry => (runnable := Spent; entry)

  fun enter (Resume (place as ref (Waiting frames))) = (place := Running; Control.resume frames)
    | enter (Start start) = start ()
    | enter _ = Control.never ()

  val isChoosing = Control.isChoosing

  fun atomicSwitch choose =
    if !isChoosing then (atomicEnd (); raise Fail "nested Thread.switch")
    else
      let
        val (inbox, place) = (ref Nothing, ref Running)
        val self = ref (Paused (inbox, place))
        fun giveUp exn = (self := Dead; isChoosing := false; atomicEnd (); raise exn)

        val () = isChoosing := true
        val () = place := Leaving (take (choose self) handle exn => giveUp exn)
        val () = (isChoosing := false; Deferral.depth := 0)
        val frames = Control.suspend ()
      in
        case (!place, !inbox) of
          (Leaving next, _) => Control.never (place := Waiting frames; enter next)
        | (_, Value value) => (atomicEnd (); value)
        | (_, Computation compute) => (atomicEnd (); compute ())
        | (_, Nothing) => Control.never ()
      end

  fun switch choose = (atomicBegin (); atomicSwitch choose)
end
