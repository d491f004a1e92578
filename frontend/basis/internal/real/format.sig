(* What sets one IEEE binary format apart from the other. *)
signature REAL_FORMAT =
sig
  type real

  (* C's functions, whose `pow` and `cosh` each differ from the specification's in one case. *)
  structure Math : MATH where type real = real

  val precision : int
  val zero : real
  val one : real
  val maxFinite : real
  val minPos : real
  val minNormalPos : real
  val posInf : real
  val negInf : real
  val nan : real

  (* The sign bit of the encoding. *)
  val signMask : word64

  val fusedMultiplyAdd : real * real * real -> real
  val toLarge : real -> real64
  val fromLarge : IEEEReal.rounding_mode -> real64 -> real
  (* `fromLarge` in the current rounding mode. *)
  val narrow : real64 -> real
end
