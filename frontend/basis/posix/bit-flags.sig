signature BIT_FLAGS =
sig
  eqtype flags

  val toWord : flags -> word64
  val fromWord : word64 -> flags
  val all : flags
  val flags : flags list -> flags
  val intersect : flags list -> flags
  val clear : flags * flags -> flags
  val allSet : flags * flags -> bool
  val anySet : flags * flags -> bool
end
