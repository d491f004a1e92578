signature MLTON_ARRAY =
sig
  val unfoldi : int * 'b * (int * 'b -> 'a * 'b) -> 'a array * 'b
end

signature MLTON_VECTOR =
sig
  val create : int -> {done : unit -> 'a vector, sub : int -> 'a, update : int * 'a -> unit}
  val unfoldi : int * 'b * (int * 'b -> 'a * 'b) -> 'a vector * 'b
end

signature MLTON_MONO_ARRAY =
sig
  type t
  type elem

  val fromPoly : elem array -> t
  val toPoly : t -> elem array
end

signature MLTON_MONO_VECTOR =
sig
  type t
  type elem

  val fromPoly : elem vector -> t
  val toPoly : t -> elem vector
end
