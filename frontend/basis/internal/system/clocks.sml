(* The runtime's clocks, in nanoseconds. *)

structure Clocks =
struct
  fun measure which =
    (_prim "intinf.from_int" : int64 -> intinf) ((_prim "sys.measure" : int64 -> int64) which)

  fun calendar () = measure 0
  fun monotonic () = measure 1
  fun ticks () = (_prim "sys.measure" : int64 -> int64) 1 (* `monotonic`, as a machine integer *)
  fun user () = measure 2
  fun system () = measure 3
  fun collector () = measure 4
end
