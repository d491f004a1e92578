(* Locks, for the state that the Basis itself keeps. A program that does not fork has none of this code,
   and one that does takes no lock until a second worker may be running a task. *)

structure Exclusion =
struct
  (* Zero, or one more than the number of the worker that holds it. A task never changes workers. *)
  type lock = int64 ref

  (*@inline*)
  fun isShared () = Program.forks () andalso (_prim "fork.shared" : unit -> int64) () <> 0

  local
    val hold = _prim "fork.hold" : int64 -> unit
    val swap = _prim "ref.compare_and_swap" : lock * int64 * int64 -> int64

    (* The holder may be waiting for input, so the pause grows to a millisecond. *)
    fun acquire (lock, holder, pause : int32) =
      if swap (lock, 0, holder) = 0 then ()
      else
        ( ignore
            (if pause < 50 then (_import "sched_yield" : unit -> int32;) ()
             else (_import "usleep" : int32 -> int32;) pause)
        ; acquire (lock, holder, if pause < 1000 then pause + 1 else pause)
        )

    (* Says whether it took the lock, which this worker may hold already. *)
    fun take lock =
      let val holder = Workers.number () + 1
      in !lock <> holder andalso (acquire (lock, holder, 0); hold 1; true)
      end

    fun release lock = (lock := 0; hold ~1)
  in
    (*@inline*)
    fun during (lock, work) =
      if Program.forks () then
        let
          val isTaken = isShared () andalso take lock
          fun finish () = if isTaken then release lock else ()
        in
          (work () handle exn => (finish (); raise exn)) before finish ()
        end
      else work ()

    (* Takes a lock for good. *)
    fun keep lock = if isShared () then ignore (take lock) else ()
  end

  (* The operation, run by `exclusively` on its argument's stream while another task may have that too. *)
  (*@inline*)
  fun around exclusively (streamOf, operation) argument =
    if isShared () then exclusively (streamOf argument, fn () => operation argument) else operation argument

  (* Where an argument has its stream. *)
  fun itself stream = stream
  fun first (stream, _) = stream
end
