signature SIGNALS =
sig
  eqtype signal

  (* A handler is given the signal, how often it came, and the continuation that it interrupted. It
     gives the continuation to go on with. *)
  datatype sig_action =
    IGNORE | DEFAULT | HANDLER of signal * int * unit MLtonCont.t -> unit MLtonCont.t
  datatype sigmask = MASKALL | MASK of signal list

  val sigALRM : signal
  val sigINT : signal
  val sigTERM : signal
  val listSignals : unit -> signal list
  val toString : signal -> string
  val fromString : string -> signal option

  (* Each gives the earlier action. `overrideHandler` leaves an ignored signal as it is. *)
  val inqHandler : signal -> sig_action
  val setHandler : signal * sig_action -> sig_action
  val overrideHandler : signal * sig_action -> sig_action

  (* A signal is masked until it has been unmasked as often. *)
  val maskSignals : sigmask -> unit
  val unmaskSignals : sigmask -> unit
  val masked : unit -> sigmask
  val pause : unit -> unit
end

structure Signals :> SIGNALS =
struct
  structure Signal = MLton.Signal
  structure Thread = MLton.Thread

  datatype signal =
    Signal of {name : string, number : Signal.t, action : sig_action option ref, masks : int ref}
  and sig_action =
    IGNORE | DEFAULT | HANDLER of signal * int * unit MLtonCont.t -> unit MLtonCont.t
  datatype sigmask = MASKALL | MASK of signal list

  fun named (name, number) = Signal {name = name, number = number, action = ref NONE, masks = ref 0}

  val sigALRM = named ("ALRM", Posix.Signal.alrm)
  val sigINT = named ("INT", Posix.Signal.int)
  val sigTERM = named ("TERM", Posix.Signal.term)
  val all =
    let open Posix.Signal
    in
      sigALRM :: sigINT :: sigTERM
      :: map named [("HUP", hup), ("QUIT", quit), ("PIPE", pipe), ("USR1", usr1), ("USR2", usr2),
                    ("CHLD", chld), ("CONT", cont), ("TSTP", tstp), ("TTIN", ttin), ("TTOU", ttou)]
    end

  fun listSignals () = all
  fun toString (Signal {name, ...}) = name
  fun fromString name = List.find (fn signal => toString signal = name) all

  fun inqHandler (Signal {action = ref (SOME action), ...}) = action
    | inqHandler (Signal {number, ...}) =
        if Signal.Handler.isIgnore (Signal.getHandler number) then IGNORE else DEFAULT

  (* The handler runs in a thread of its own, in which the way back is a continuation. *)
  fun handlerFor _ IGNORE = Signal.Handler.ignore
    | handlerFor _ DEFAULT = Signal.Handler.default
    | handlerFor signal (HANDLER choose) =
        Signal.Handler.handler (fn interrupted =>
          let
            fun run () =
              ( MLtonCont.callcc (fn resume => MLtonCont.throw (choose (signal, 1, resume), ()))
              ; Thread.switch (fn _ => interrupted) )
          in
            Thread.prepare (Thread.new run, ())
          end)

  fun setHandler (signal as Signal {number, action, ...}, new) =
    inqHandler signal before (Signal.setHandler (number, handlerFor signal new); action := SOME new)

  fun overrideHandler (signal, new) =
    case inqHandler signal of IGNORE => IGNORE | _ => setHandler (signal, new)

  fun adjust step mask =
    app (fn Signal {number, masks, ...} =>
           ( masks := Int.max (0, !masks + step)
           ; (if !masks > 0 then Signal.Mask.block else Signal.Mask.unblock) (Signal.Mask.some [number]) ))
      (case mask of MASKALL => all | MASK signals => signals)

  val maskSignals = adjust 1
  val unmaskSignals = adjust ~1

  fun masked () =
    let val signals = List.filter (fn Signal {masks, ...} => !masks > 0) all
    in if length signals = length all then MASKALL else MASK signals end

  fun pause () = Signal.suspend (Signal.Mask.getBlocked ())
end
