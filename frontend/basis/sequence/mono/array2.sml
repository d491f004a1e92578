(* Two-dimensional monomorphic arrays. They are apart from the one-dimensional ones, which many
   more programs use. *)

structure Int8Array2 = MonoArray2 (Int8Vector)
structure Int16Array2 = MonoArray2 (Int16Vector)
structure Int32Array2 = MonoArray2 (Int32Vector)
structure Int64Array2 = MonoArray2 (Int64Vector)
structure Word8Array2 = MonoArray2 (Word8Vector)
structure Word16Array2 = MonoArray2 (Word16Vector)
structure Word32Array2 = MonoArray2 (Word32Vector)
structure Word64Array2 = MonoArray2 (Word64Vector)
structure LargeWordArray2 = Word64Array2
structure IntInfArray2 = MonoArray2 (IntInfVector)
structure LargeIntArray2 = IntInfArray2
structure BoolArray2 = MonoArray2 (BoolVector)
structure Real32Array2 = MonoArray2 (Real32Vector)
structure Real64Array2 = MonoArray2 (Real64Vector)
structure LargeRealArray2 = Real64Array2
structure CharArray2 = MonoArray2 (CharVector)
structure WideCharArray2 = MonoArray2 (WideCharVector)
