(* Applying one of these marks the enclosing function. A slow path is marked `never`: it often has
   one caller, which would otherwise swallow it and become too large to inline. *)

structure Inlining =
struct
  val always = _prim "inline" : unit -> unit
  val never = _prim "noinline" : unit -> unit
end
