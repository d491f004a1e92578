(* What the runtime can tell about its workers. *)

structure Workers =
struct
  val measure = _prim "fork.measure" : int64 -> int64

  fun count () = measure 0
  fun number () = measure 1
  fun offers () = measure 2
  fun steals () = measure 3
  fun idleNanoseconds () = measure 4
  fun busyNanoseconds () = measure 5
  fun mostOpenForks () = measure 6
end
