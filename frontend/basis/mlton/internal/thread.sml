structure MLtonThread :> MLTON_THREAD =
struct
  structure AtomicState = struct datatype t = NonAtomic | Atomic of int end

  val atomically = Control.atomically
  val atomicBegin = Control.atomicBegin
  val atomicEnd = Control.atomicEnd

  fun atomicState () =
    case !Control.depth of 0 => AtomicState.NonAtomic | depth => AtomicState.Atomic (Index.fromIndex depth)

  (* A thread that is waiting has a function that enters it, with a way to compute its argument. That
     is called once, within an atomic section, which the thread then ends. It does not return. *)
  datatype 'a t = Thread of ((unit -> 'a) -> unit) option ref

  structure Runnable = struct type t = unit t end

  fun waiting enter = Thread (ref (SOME enter))

  fun claim (Thread state, action) =
    case !state of
      SOME enter => (state := NONE; enter)
    | NONE => raise Fail (RawString.append (action, " to a Dead thread"))

  fun fallOff () =
    let val message = "Thread didn't exit properly.\n"
    in
      ignore ((_prim "sys.write_string" : int64 * string * int64 * int64 -> int64) (2, message, 0, RawString.length message));
      (_prim "sys.exit" : int64 -> unit) 1
    end

  fun new body =
    waiting (fn argument => Control.detach (fn () => (atomicEnd (); body (argument ())), fallOff))

  fun prepend (thread, f) =
    let val enter = claim (thread, "prepend")
    in waiting (fn argument => enter (fn () => f (argument ())))
    end

  fun prepare (thread, value) =
    let val enter = claim (thread, "prepend")
    in waiting (fn _ => enter (fn () => value))
    end

  datatype 'a progress = Choosing | Suspended of Control.frames | Resumed of unit -> 'a

  val isChoosing = ref false

  fun atomicSwitch choose =
    if !isChoosing then (atomicEnd (); raise Fail "nested Thread.switch")
    else
      let
        val progress = ref Choosing
        fun enter argument =
          case !progress of
            Suspended frames => (progress := Resumed argument; Control.resume frames)
          | _ => Control.never ()
        val self as Thread state = waiting enter
        fun giveUp exn = (state := NONE; isChoosing := false; atomicEnd (); raise exn)

        val () = isChoosing := true
        val next = claim (choose self, "switch") handle exn => giveUp exn
        val () = isChoosing := false
        val frames = Control.suspend ()
      in
        case !progress of
          Resumed argument => (atomicEnd (); argument ())
        | _ => Control.never (progress := Suspended frames; next (fn () => ()))
      end

  fun switch choose = (atomicBegin (); atomicSwitch choose)
end
