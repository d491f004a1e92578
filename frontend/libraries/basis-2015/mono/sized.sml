structure Int8Vector = MonoVector2015 (Int8Vector)
structure Int8Array =
  MonoArray2015 (structure Vector = Int8Vector structure Array = Int8Array)
structure Int16Vector = MonoVector2015 (Int16Vector)
structure Int16Array =
  MonoArray2015 (structure Vector = Int16Vector structure Array = Int16Array)
structure Int32Vector = MonoVector2015 (Int32Vector)
structure Int32Array =
  MonoArray2015 (structure Vector = Int32Vector structure Array = Int32Array)
structure Int64Vector = MonoVector2015 (Int64Vector)
structure Int64Array =
  MonoArray2015 (structure Vector = Int64Vector structure Array = Int64Array)
structure IntInfVector = MonoVector2015 (IntInfVector)
structure IntInfArray =
  MonoArray2015 (structure Vector = IntInfVector structure Array = IntInfArray)
structure LargeIntVector = MonoVector2015 (LargeIntVector)
structure LargeIntArray =
  MonoArray2015 (structure Vector = LargeIntVector structure Array = LargeIntArray)
structure Word16Vector = MonoVector2015 (Word16Vector)
structure Word16Array =
  MonoArray2015 (structure Vector = Word16Vector structure Array = Word16Array)
structure Word32Vector = MonoVector2015 (Word32Vector)
structure Word32Array =
  MonoArray2015 (structure Vector = Word32Vector structure Array = Word32Array)
structure Word64Vector = MonoVector2015 (Word64Vector)
structure Word64Array =
  MonoArray2015 (structure Vector = Word64Vector structure Array = Word64Array)
structure LargeWordVector = MonoVector2015 (LargeWordVector)
structure LargeWordArray =
  MonoArray2015 (structure Vector = LargeWordVector structure Array = LargeWordArray)
structure Real32Vector = MonoVector2015 (Real32Vector)
structure Real32Array =
  MonoArray2015 (structure Vector = Real32Vector structure Array = Real32Array)
structure Real64Vector = MonoVector2015 (Real64Vector)
structure Real64Array =
  MonoArray2015 (structure Vector = Real64Vector structure Array = Real64Array)
structure LargeRealVector = MonoVector2015 (LargeRealVector)
structure LargeRealArray =
  MonoArray2015 (structure Vector = LargeRealVector structure Array = LargeRealArray)
structure WideCharVector = MonoVector2015 (WideCharVector)
structure WideCharArray =
  MonoArray2015 (structure Vector = WideCharVector structure Array = WideCharArray)
