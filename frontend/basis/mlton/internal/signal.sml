(* Which function handles each interrupt. Only a program that installs one polls for them. *)
structure Interrupts =
struct
  type handler = MLtonThread.Runnable.t -> MLtonThread.Runnable.t

  (* In increasing order of their numbers, which are those of signals. *)
  val handlers : (int32 * handler) list ref = ref []

  (* The numbers that stand for a weak pointer having been emptied, and for any collection. *)
  val emptied : int32 = 9
  val collection : int32 = 19

  fun bit number = (_prim "shl" : word64 * int64 -> word64) (0w1, Libc.widen number - 1)

  fun remove number = handlers := List.filter (fn (other, _) => other <> number) (!handlers)

  (* The handlers run in one atomic section, and each may name another thread to go on with. *)
  fun deliver () =
    MLtonThread.switch (fn interrupted =>
      let
        fun keep mask = Control.waiting := (_prim "and" : word64 * word64 -> word64) (mask, !Control.waiting)
        (* Each waits until its own turn, in case an earlier handler throws. *)
        fun run ((number, handler), thread) =
          if Word64.andb (!Control.waiting, bit number) = 0w0 then thread
          else (keep (Word64.notb (bit number)); handler thread)
      in
        keep (List.foldl (fn ((number, _), mask) => Word64.orb (mask, bit number)) 0w0 (!handlers));
        List.foldl run (MLtonThread.prepare (interrupted, ())) (!handlers)
        handle exn => Control.never (Finish.uncaught exn)
      end)

  (* The interrupted code may be about to read `errno`. *)
  fun arrive (interrupts : word64) =
    let val errno = Libc.load32 (Libc.errnoLocation ())
    in
      Control.waiting := (_prim "or" : word64 * word64 -> word64) (interrupts, !Control.waiting);
      Control.deliverIfDue ();
      (_prim "pointer.store" : Libc.address * int32 -> unit) (Libc.errnoLocation (), errno)
    end

  fun install (number, handler) =
    let val (lower, higher) = (remove number; List.partition (fn (other, _) => other < number) (!handlers))
    in
      handlers := lower @ (number, handler) :: higher;
      Control.deliver := deliver;
      Deferral.catchUp := Control.deliverIfDue;
      (_prim "control.on_interrupt" : (word64 -> unit) -> unit) arrive;
      (_prim "control.catch" : int64 -> unit) (Libc.widen number)
    end
end

structure MLtonSignal :> MLTON_SIGNAL where type t = PosixTypes.signal =
struct
  datatype t = datatype PosixTypes.signal
  type signal = t

  val prof = Signal 27
  val vtalrm = Signal 26
  val restart = SystemError.restarts

  (* Linux has 64 signals. *)
  fun number (Signal number) = if number < 1 orelse number > 64 then Libc.invalid () else number

  (* `SIGRTMAX`. A profile's timer has the signal after it. *)
  fun last () = (_import "__libc_current_sigrtmax" : unit -> int32;) ()

  structure Mask =
  struct
    type t = word64

    (* C keeps signals 32 and 33 for itself. *)
    val all : t = 0wxFFFFFFFE7FFFFFFF
    val none : t = 0w0

    fun some signals = List.foldl (fn (signal, mask) => Word64.orb (mask, Interrupts.bit (number signal))) none signals
    fun allBut signals = Word64.andb (all, Word64.notb (some signals))
    fun isMember (mask, signal) = Word64.andb (mask, some [signal]) <> none

    (* A `sigset_t`. *)
    fun toSet mask =
      let
        val set = Libc.record 128
        val usable = Word64.andb (mask, Word64.- (Word64.* (0w2, Interrupts.bit (last ())), 0w1))
      in
        (_prim "bytes.store" : Libc.record * int64 * t -> unit) (set, 0, usable); set
      end

    fun change how mask =
      let
        val sigprocmask = _import "sigprocmask" : int32 * Libc.record * Libc.record -> int32;
        val former = toSet none
      in
        Libc.succeed (sigprocmask (how, toSet mask, former));
        (_prim "bytes.load" : Libc.record * int64 -> t) (former, 0)
      end

    fun block mask = ignore (change 0 mask)
    fun unblock mask = ignore (change 1 mask)
    fun setBlocked mask = ignore (change 2 mask)
    fun getBlocked () = change 0 none
  end

  structure Handler =
  struct
    (* A function comes with the means to install it, so that only a program that makes one polls. *)
    datatype t = Default | Ignore | Function of Interrupts.handler * (int32 * Interrupts.handler -> unit)

    val default = Default
    val ignore = Ignore
    fun handler f = Function (f, Interrupts.install)
    fun simple f = handler (fn thread => (f (); thread))
    fun isDefault Default = true | isDefault _ = false
    fun isIgnore Ignore = true | isIgnore _ = false
  end

  (* What `setHandler` has made functions handle. *)
  val functions : (int32 * Handler.t) list ref = ref []

  fun getHandler signal =
    case List.find (fn (other, _) => other = number signal) (!functions) of
      SOME (_, handler) => handler
    | NONE =>
        let
          val sigaction = _import "sigaction" : int32 * Libc.address * Libc.record -> int32;
          val action = Libc.record 152
        in
          Libc.succeed (sigaction (number signal, 0, action));
          if Libc.get64 (action, 0) = 1 then Handler.Ignore else Handler.Default
        end

  fun setHandler (signal, handler) =
    let
      val number = number signal
      val others = List.filter (fn (other, _) => other <> number) (!functions)
      fun dispose action =
        ( ignore (Libc.check64 ((_import "signal" : int32 * int64 -> int64;) (number, action)))
        ; Interrupts.remove number
        ; functions := others
        )
      val isFixed = number = 9 orelse number = 19 orelse number > last () orelse not (Mask.isMember (Mask.all, signal))
    in
      case handler of
        Handler.Default => if isFixed then () else dispose 0
      | Handler.Ignore => if isFixed then Libc.invalid () else dispose 1
      | Handler.Function (f, install) =>
          if isFixed then Libc.invalid () else (install (number, f); functions := (number, handler) :: others)
    end

  fun handleGC f = Interrupts.install (Interrupts.collection, fn thread => (f (); thread))

  fun handled () = Mask.some (List.map (Signal o #1) (!functions))

  fun suspend mask =
    ( ignore ((_import "sigsuspend" : Libc.record -> int32;) (Mask.toSet mask))
    ; Control.waiting := (_prim "or" : word64 * word64 -> word64) ((_prim "control.take_pending" : unit -> word64) (), !Control.waiting)
    ; Control.deliverIfDue ()
    )
end

structure MLtonItimer : MLTON_ITIMER =
struct
  datatype t = Prof | Real | Virtual

  fun signal Real = PosixTypes.Signal 14
    | signal Virtual = MLtonSignal.vtalrm
    | signal Prof = MLtonSignal.prof

  fun set (timer, {interval, value}) =
    let
      val setitimer = _import "setitimer" : int32 * Libc.record * Libc.address -> int32;
      val setting = Libc.record 32
      fun put (offset, time) =
        let val microseconds = Int64.fromLarge (Time.toMicroseconds time) handle Overflow => Libc.invalid ()
        in
          Libc.set64 (setting, offset, microseconds div 1000000);
          Libc.set64 (setting, offset + 8, microseconds mod 1000000)
        end
    in
      put (0, interval);
      put (16, value);
      Libc.succeed (setitimer (case timer of Real => 0 | Virtual => 1 | Prof => 2, setting, 0))
    end
end
