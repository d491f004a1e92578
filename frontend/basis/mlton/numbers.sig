signature MLTON_WORD =
sig
  type t

  val bswap : t -> t
  val rol : t * word -> t
  val ror : t * word -> t
end

signature MLTON_REAL =
sig
  type t

  val fromWord : word -> t
  val fromLargeWord : word64 -> t
  val toWord : IEEEReal.rounding_mode -> t -> word
  val toLargeWord : IEEEReal.rounding_mode -> t -> word64
end

signature MLTON_INT_INF =
sig
  type t

  val areSmall : t * t -> bool
  val gcd : t * t -> t
  val isSmall : t -> bool

  structure BigWord : WORD
  structure SmallInt : INTEGER

  datatype rep = Big of BigWord.word vector | Small of SmallInt.int

  val rep : t -> rep
  val fromRep : rep -> t option
end
