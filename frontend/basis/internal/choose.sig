(* The arguments of the functors of c-types.mlb, which pick the value that suits a type of C. *)

signature CHOOSE_INTN_ARG =
sig
  type 'a t
  val fInt8 : int8 t
  val fInt16 : int16 t
  val fInt32 : int32 t
  val fInt64 : int64 t
end

signature CHOOSE_WORDN_ARG =
sig
  type 'a t
  val fWord8 : word8 t
  val fWord16 : word16 t
  val fWord32 : word32 t
  val fWord64 : word64 t
end

signature CHOOSE_REALN_ARG =
sig
  type 'a t
  val fReal32 : real32 t
  val fReal64 : real64 t
end
