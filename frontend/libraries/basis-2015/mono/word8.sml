structure Word8Vector = MonoVector2015 (Word8Vector)
structure Word8Array =
  MonoArray2015 (structure Vector = Word8Vector structure Array = Word8Array)
