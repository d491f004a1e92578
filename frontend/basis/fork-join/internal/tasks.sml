(* Forks, as the runtime sees them.

   The right side of a fork is *offered* as a job. If no worker has stolen it when the left side is
   over, it is withdrawn and called as if nothing had happened. Most forks are not even offered: the
   runtime wants none while those that this worker has just offered were too short to be worth stealing. *)

structure Tasks =
struct
  datatype 'a outcome = Pending | Returned of 'a | Raised of exn

  (* Where a thief puts the outcome, if the fork was offered. *)
  type 'a fork = 'a outcome ref option

  (*@inline*)
  fun isWanted () = Program.forks () andalso (_prim "fork.wanted" : unit -> int64) () <> 0

  local
    (* The primitives give a job the type `exn`. *)
    exception Job of unit -> unit

    val await = _prim "fork.await" : int64 -> int64

    fun run ticket =
      ( case (_prim "fork.take" : int64 -> exn) ticket of Job job => job () | _ => ()
      ; (_prim "fork.finish" : int64 -> unit) ticket
      )

    fun serve (_ : int64) : unit = (run (await 0); serve 0)

    (* Runs the jobs of others until the newest fork's own is finished. *)
    (*@noinline*)
    fun awaitThief () = case await 1 of 0 => () | ticket => (run ticket; awaitThief ())

    (*@noinline*)
    fun offerJob job = (_prim "fork.offer" : exn * (int64 -> unit) -> int64) (Job job, serve) <> 0
  in
    (* The work gives `Returned` itself. A mere call of the user's function would be reduced to that
       function, which would then need a closure even when nothing is offered. *)
    (*@noinline*)
    fun offer work : 'a fork =
      let val cell = ref Pending
      in if offerJob (fn () => cell := (work () handle exn => Raised exn)) then SOME cell else NONE
      end

    (* Whether the right side is still this worker's to run. If so, the fork is closed. *)
    (*@inline*)
    fun isKept NONE = true
      | isKept (SOME _) = (_prim "fork.withdraw" : unit -> int64) () <> 0

    fun resultOf (Returned result) = result
      | resultOf (Raised exn) = raise exn
      | resultOf Pending = raise Fail "unreachable"

    (* Closes a fork that is not kept. *)
    (*@noinline*)
    fun join fork = (awaitThief (); resultOf (case fork of SOME cell => !cell | NONE => Pending))

    (* Closes a fork whose left side has raised. A right side that is kept is replaced by `instead`. *)
    (*@noinline*)
    fun abandon (fork, instead) = if isKept fork then instead () handle _ => () else awaitThief ()

    (* A fork that is wanted. *)
    (*@noinline*)
    fun both (left, right) =
      let
        val fork = offer right
        val first = resultOf (left ()) handle exn => (abandon (fork, ignore o right); raise exn)
      in
        (first, if isKept fork then resultOf (right ()) else join fork)
      end
  end

  local
    open Index

    (* Never seen: it is raised only to the right of another exception. *)
    exception Cancelled

    fun half (n, times) = (_prim "shr" : int64 * int64 -> int64) (n, times)

    fun lower (limit, index) =
      let val known = !limit
      in
        if atMost (known, index) then ()
        else if (_prim "ref.compare_and_swap" : int64 ref * int64 * int64 -> int64) (limit, known, index) = known then ()
        else lower (limit, index)
      end
  in
    (* Folds `run` over the parts of a range. The range is halved while forks are wanted. While they
       are not, it is taken in runs that double, since a call for each would cost more than a short
       iteration does, and between two runs the rest can still be halved. A run is no longer than
       `longestRun`, unless the grain is. *)
    (*@noinline*)
    fun fold {grain, longestRun, zero, combine, run} (low, high) =
      let
        val grain = larger (grain, 1)

        fun share () =
          let
            (* An index below this has raised, unless it is still the range's end. *)
            val limit = ref high
            fun runUnlessCancelled (low, high, sum) = if low < !limit then run (low, high, sum) else raise Cancelled

            fun split (low, high, sum) =
              if atMost (high - low, grain) then runUnlessCancelled (low, high, sum)
              else if isWanted () then
                let
                  val middle = low + half (high - low, 1)
                  val fork = offer (fn () => Returned (split (middle, high, zero)))
                  val left =
                    split (low, middle, sum) handle exn => (lower (limit, middle); abandon (fork, fn () => ()); raise exn)
                in
                  if isKept fork then split (middle, high, left) else combine (left, join fork)
                end
              else advance (low, high, sum, grain, larger (grain, smaller (half (high - low, 3), longestRun)))

            and advance (low, high, sum, step, longest) =
              if atMost (high - low, step) then runUnlessCancelled (low, high, sum)
              else
                let val sum = runUnlessCancelled (low, low + step, sum)
                in
                  if isWanted () then split (low + step, high, sum)
                  else advance (low + step, high, sum, smaller (step + step, longest), longest)
                end
          in
            split (low, high, zero)
          end
      in
        if high <= low then zero
        else if isWanted () orelse Exclusion.isShared () then share ()
        else run (low, high, zero)
      end
  end
end
