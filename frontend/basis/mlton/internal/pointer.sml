structure MLtonPointer :> MLTON_POINTER =
struct
  type t = word64

  val widen = _prim "zext" : word -> t

  val null : t = 0w0
  val sizeofPointer = 0w8
  fun add (pointer, bytes) = pointer + widen bytes
  fun sub (pointer, bytes) = pointer - widen bytes
  fun diff (left, right : t) = (_prim "zext" : t -> word) (left - right)
  val compare = Word64.compare

  fun element (pointer, i, size) = pointer + Word64.fromInt i * size

  fun getInt8 (base, i) = (_prim "pointer.load" : t -> int8) (element (base, i, 0w1))
  fun getInt16 (base, i) = (_prim "pointer.load" : t -> int16) (element (base, i, 0w2))
  fun getInt32 (base, i) = (_prim "pointer.load" : t -> int32) (element (base, i, 0w4))
  fun getInt64 (base, i) = (_prim "pointer.load" : t -> int64) (element (base, i, 0w8))
  fun getWord8 (base, i) = (_prim "pointer.load" : t -> word8) (element (base, i, 0w1))
  fun getWord16 (base, i) = (_prim "pointer.load" : t -> word16) (element (base, i, 0w2))
  fun getWord32 (base, i) = (_prim "pointer.load" : t -> word32) (element (base, i, 0w4))
  fun getWord64 (base, i) = (_prim "pointer.load" : t -> word64) (element (base, i, 0w8))
  fun getReal32 (base, i) = (_prim "pointer.load" : t -> real32) (element (base, i, 0w4))
  fun getReal64 (base, i) = (_prim "pointer.load" : t -> real64) (element (base, i, 0w8))
  fun getPointer (base, i) = (_prim "pointer.load" : t -> t) (element (base, i, 0w8))

  fun setInt8 (base, i, x) = (_prim "pointer.store" : t * int8 -> unit) (element (base, i, 0w1), x)
  fun setInt16 (base, i, x) = (_prim "pointer.store" : t * int16 -> unit) (element (base, i, 0w2), x)
  fun setInt32 (base, i, x) = (_prim "pointer.store" : t * int32 -> unit) (element (base, i, 0w4), x)
  fun setInt64 (base, i, x) = (_prim "pointer.store" : t * int64 -> unit) (element (base, i, 0w8), x)
  fun setWord8 (base, i, x) = (_prim "pointer.store" : t * word8 -> unit) (element (base, i, 0w1), x)
  fun setWord16 (base, i, x) = (_prim "pointer.store" : t * word16 -> unit) (element (base, i, 0w2), x)
  fun setWord32 (base, i, x) = (_prim "pointer.store" : t * word32 -> unit) (element (base, i, 0w4), x)
  fun setWord64 (base, i, x) = (_prim "pointer.store" : t * word64 -> unit) (element (base, i, 0w8), x)
  fun setReal32 (base, i, x) = (_prim "pointer.store" : t * real32 -> unit) (element (base, i, 0w4), x)
  fun setReal64 (base, i, x) = (_prim "pointer.store" : t * real64 -> unit) (element (base, i, 0w8), x)
  fun setPointer (base, i, x) = (_prim "pointer.store" : t * t -> unit) (element (base, i, 0w8), x)
end
