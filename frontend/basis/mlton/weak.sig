signature MLTON_WEAK =
sig
  type 'a t

  val get : 'a t -> 'a option
  val new : 'a -> 'a t
end

signature MLTON_FINALIZABLE =
sig
  type 'a t

  val addFinalizer : 'a t * ('a -> unit) -> unit
  val finalizeBefore : 'a t * 'b t -> unit
  val new : 'a -> 'a t
  val touch : 'a t -> unit
  val withValue : 'a t * ('a -> 'b) -> 'b
end
