signature FORK_JOIN =
sig
  val par : (unit -> 'a) * (unit -> 'b) -> 'a * 'b
  val fork : (unit -> 'a) * (unit -> 'b) -> 'a * 'b
  val parfor : int -> int * int -> (int -> unit) -> unit
  val parform : int * int -> (int -> unit) -> unit
  val reducem : ('a * 'a -> 'a) -> 'a -> int * int -> (int -> 'a) -> 'a
  val pareduce : int * int -> 'a -> (int * 'a -> 'a) -> ('a * 'a -> 'a) -> 'a
  val alloc : int -> 'a array

  val idleTimeSoFar : unit -> Time.time
  val workTimeSoFar : unit -> Time.time
  val maxForkDepthSoFar : unit -> int
  val numSpawnsSoFar : unit -> int
  val numEagerSpawnsSoFar : unit -> int
  val numHeartbeatsSoFar : unit -> int
  val numSkippedHeartbeatsSoFar : unit -> int
  val numStealsSoFar : unit -> int
end

structure ForkJoin : FORK_JOIN =
struct
  (*@inline*)
  fun par (left, right) =
    if Tasks.isWanted () then Tasks.both (fn () => Tasks.Returned (left ()), fn () => Tasks.Returned (right ()))
    else (left () handle exn => (ignore (right ()) handle _ => (); raise exn), right ())

  val fork = par

  local
    fun widen (low, high) = (DefaultInt.toInt64 low, DefaultInt.toInt64 high)

    (* Only the loop over one run is copied for each use. *)
    (*@inline*)
    fun fold (grain, longestRun, range, zero, step, combine) =
      let
        fun run (low, high, sum) =
          let
            val high = Index.fromIndex high
            fun loop (i : int, sum) = if i < high then loop (i + 1, step (i, sum)) else sum
          in
            loop (Index.fromIndex low, sum)
          end
      in
        Tasks.fold {grain = grain, longestRun = longestRun, zero = zero, combine = combine, run = run} range
      end
  in
    (* Whoever gives a small grain expects some iterations to be long, so its runs are shorter. *)
    (*@inline*)
    fun parfor grain range f =
      fold (Index.toIndex grain, 16, widen range, (), fn (i, ()) => f i, fn ((), ()) => ())

    (*@inline*)
    fun pareduce range zero step combine = fold (1, 256, widen range, zero, step, combine)
  end

  (*@inline*)
  fun parform range f = pareduce range () (fn (i, ()) => f i) (fn ((), ()) => ())

  (*@inline*)
  fun reducem combine zero range f = pareduce range zero (fn (i, sum) => combine (sum, f i)) combine

  fun alloc n = RawArray.allocate (Index.toIndex n)

  fun numSpawnsSoFar () = DefaultInt.fromInt64 (Workers.offers ())
  fun numStealsSoFar () = DefaultInt.fromInt64 (Workers.steals ())
  fun maxForkDepthSoFar () = DefaultInt.fromInt64 (Workers.mostOpenForks ())
  fun idleTimeSoFar () = Time.fromNanoseconds (Int64.toLarge (Workers.idleNanoseconds ()))
  fun workTimeSoFar () = Time.fromNanoseconds (Int64.toLarge (Workers.busyNanoseconds ()))

  (* A fork is offered when it is reached or not at all, so there are no heartbeats. *)
  val numEagerSpawnsSoFar = numSpawnsSoFar
  fun numHeartbeatsSoFar () = 0
  fun numSkippedHeartbeatsSoFar () = 0
end
