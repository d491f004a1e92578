signature MLTON_POINTER =
sig
  eqtype t

  val null : t
  val sizeofPointer : word
  val add : t * word -> t
  val sub : t * word -> t
  val diff : t * t -> word
  val compare : t * t -> order

  val getInt8 : t * int -> int8
  val setInt8 : t * int * int8 -> unit
  val getInt16 : t * int -> int16
  val setInt16 : t * int * int16 -> unit
  val getInt32 : t * int -> int32
  val setInt32 : t * int * int32 -> unit
  val getInt64 : t * int -> int64
  val setInt64 : t * int * int64 -> unit
  val getWord8 : t * int -> word8
  val setWord8 : t * int * word8 -> unit
  val getWord16 : t * int -> word16
  val setWord16 : t * int * word16 -> unit
  val getWord32 : t * int -> word32
  val setWord32 : t * int * word32 -> unit
  val getWord64 : t * int -> word64
  val setWord64 : t * int * word64 -> unit
  val getReal32 : t * int -> real32
  val setReal32 : t * int * real32 -> unit
  val getReal64 : t * int -> real64
  val setReal64 : t * int * real64 -> unit
  val getPointer : t * int -> t
  val setPointer : t * int * t -> unit
end
