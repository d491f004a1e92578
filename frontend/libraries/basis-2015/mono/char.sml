structure CharVector = MonoVector2015 (CharVector)
structure CharArray =
  MonoArray2015 (structure Vector = CharVector structure Array = CharArray)
