(* `MLton.Pointer`, with offsets and elements of C's types. *)

signature C_POINTER =
sig
  type t = MLtonPointer.t

  val null : t
  val isNull : t -> bool
  val sizeofPointer : word64
  val fromWord : word64 -> t
  val toWord : t -> word64
  val compare : t * t -> order
  val add : t * int64 -> t
  val sub : t * int64 -> t
  val diff : t * t -> int64

  val getInt8 : t * int64 -> int8
  val setInt8 : t * int64 * int8 -> unit
  val getInt16 : t * int64 -> int16
  val setInt16 : t * int64 * int16 -> unit
  val getInt32 : t * int64 -> int32
  val setInt32 : t * int64 * int32 -> unit
  val getInt64 : t * int64 -> int64
  val setInt64 : t * int64 * int64 -> unit
  val getWord8 : t * int64 -> word8
  val setWord8 : t * int64 * word8 -> unit
  val getWord16 : t * int64 -> word16
  val setWord16 : t * int64 * word16 -> unit
  val getWord32 : t * int64 -> word32
  val setWord32 : t * int64 * word32 -> unit
  val getWord64 : t * int64 -> word64
  val setWord64 : t * int64 * word64 -> unit
  val getReal32 : t * int64 -> real32
  val setReal32 : t * int64 * real32 -> unit
  val getReal64 : t * int64 -> real64
  val setReal64 : t * int64 * real64 -> unit
  val getC_SChar : t * int64 -> int8
  val setC_SChar : t * int64 * int8 -> unit
  val getC_UChar : t * int64 -> word8
  val setC_UChar : t * int64 * word8 -> unit
  val getC_SShort : t * int64 -> int16
  val setC_SShort : t * int64 * int16 -> unit
  val getC_UShort : t * int64 -> word16
  val setC_UShort : t * int64 * word16 -> unit
  val getC_SInt : t * int64 -> int32
  val setC_SInt : t * int64 * int32 -> unit
  val getC_UInt : t * int64 -> word32
  val setC_UInt : t * int64 * word32 -> unit
  val getC_SLong : t * int64 -> int64
  val setC_SLong : t * int64 * int64 -> unit
  val getC_ULong : t * int64 -> word64
  val setC_ULong : t * int64 * word64 -> unit
  val getC_SLongLong : t * int64 -> int64
  val setC_SLongLong : t * int64 * int64 -> unit
  val getC_ULongLong : t * int64 -> word64
  val setC_ULongLong : t * int64 * word64 -> unit
  val getC_Float : t * int64 -> real32
  val setC_Float : t * int64 * real32 -> unit
  val getC_Double : t * int64 -> real64
  val setC_Double : t * int64 * real64 -> unit
  val getC_Size : t * int64 -> word64
  val setC_Size : t * int64 * word64 -> unit
  val getC_Ptrdiff : t * int64 -> int64
  val setC_Ptrdiff : t * int64 * int64 -> unit
  val getC_Intmax : t * int64 -> int64
  val setC_Intmax : t * int64 * int64 -> unit
  val getC_Intptr : t * int64 -> int64
  val setC_Intptr : t * int64 * int64 -> unit
  val getC_UIntmax : t * int64 -> word64
  val setC_UIntmax : t * int64 * word64 -> unit
  val getC_UIntptr : t * int64 -> word64
  val setC_UIntptr : t * int64 * word64 -> unit
  val getC_Pointer : t * int64 -> t
  val setC_Pointer : t * int64 * t -> unit
end

structure C_Pointer : C_POINTER =
struct
  open Index

  type t = MLtonPointer.t

  val null = MLtonPointer.null
  fun isNull pointer = pointer = null
  val sizeofPointer : word64 = 0w8
  val fromWord = _prim "identity" : word64 -> t
  val toWord = _prim "identity" : t -> word64
  val compare = MLtonPointer.compare

  val address = _prim "identity" : t -> int64
  val at = _prim "identity" : int64 -> t
  fun add (pointer, bytes) = at (address pointer + bytes)
  fun sub (pointer, bytes) = at (address pointer - bytes)
  fun diff (left, right) = address left - address right

  fun getter (get, size) (base, i) = get (add (base, i * size), 0 : int)
  fun setter (set, size) (base, i, x) : unit = set (add (base, i * size), 0 : int, x)

  val getInt8 = getter (MLtonPointer.getInt8, 1)
  val setInt8 = setter (MLtonPointer.setInt8, 1)
  val getInt16 = getter (MLtonPointer.getInt16, 2)
  val setInt16 = setter (MLtonPointer.setInt16, 2)
  val getInt32 = getter (MLtonPointer.getInt32, 4)
  val setInt32 = setter (MLtonPointer.setInt32, 4)
  val getInt64 = getter (MLtonPointer.getInt64, 8)
  val setInt64 = setter (MLtonPointer.setInt64, 8)
  val getWord8 = getter (MLtonPointer.getWord8, 1)
  val setWord8 = setter (MLtonPointer.setWord8, 1)
  val getWord16 = getter (MLtonPointer.getWord16, 2)
  val setWord16 = setter (MLtonPointer.setWord16, 2)
  val getWord32 = getter (MLtonPointer.getWord32, 4)
  val setWord32 = setter (MLtonPointer.setWord32, 4)
  val getWord64 = getter (MLtonPointer.getWord64, 8)
  val setWord64 = setter (MLtonPointer.setWord64, 8)
  val getReal32 = getter (MLtonPointer.getReal32, 4)
  val setReal32 = setter (MLtonPointer.setReal32, 4)
  val getReal64 = getter (MLtonPointer.getReal64, 8)
  val setReal64 = setter (MLtonPointer.setReal64, 8)
  val getC_Pointer = getter (MLtonPointer.getPointer, 8)
  val setC_Pointer = setter (MLtonPointer.setPointer, 8)

  val getC_SChar = getInt8 and setC_SChar = setInt8
  val getC_UChar = getWord8 and setC_UChar = setWord8
  val getC_SShort = getInt16 and setC_SShort = setInt16
  val getC_UShort = getWord16 and setC_UShort = setWord16
  val getC_SInt = getInt32 and setC_SInt = setInt32
  val getC_UInt = getWord32 and setC_UInt = setWord32
  val getC_SLong = getInt64 and setC_SLong = setInt64
  val getC_ULong = getWord64 and setC_ULong = setWord64
  val getC_SLongLong = getInt64 and setC_SLongLong = setInt64
  val getC_ULongLong = getWord64 and setC_ULongLong = setWord64
  val getC_Float = getReal32 and setC_Float = setReal32
  val getC_Double = getReal64 and setC_Double = setReal64
  val getC_Size = getWord64 and setC_Size = setWord64
  val getC_Ptrdiff = getInt64 and setC_Ptrdiff = setInt64
  val getC_Intmax = getInt64 and setC_Intmax = setInt64
  val getC_Intptr = getInt64 and setC_Intptr = setInt64
  val getC_UIntmax = getWord64 and setC_UIntmax = setWord64
  val getC_UIntptr = getWord64 and setC_UIntptr = setWord64
end
