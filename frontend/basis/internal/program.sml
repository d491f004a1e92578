(* Facts about the whole program. The compiler knows them, so an `if` on one costs nothing. *)

structure Program =
struct
  val capturesContinuations = _prim "program.captures" : unit -> bool
  val exportsFunctions = _prim "program.exports" : unit -> bool
  val forks = _prim "program.forks" : unit -> bool
end
