structure BoolVector = MonoVector2015 (BoolVector)
structure BoolArray =
  MonoArray2015 (structure Vector = BoolVector structure Array = BoolArray)
structure IntVector = MonoVector2015 (IntVector)
structure IntArray =
  MonoArray2015 (structure Vector = IntVector structure Array = IntArray)
structure WordVector = MonoVector2015 (WordVector)
structure WordArray =
  MonoArray2015 (structure Vector = WordVector structure Array = WordArray)
structure RealVector = MonoVector2015 (RealVector)
structure RealArray =
  MonoArray2015 (structure Vector = RealVector structure Array = RealArray)
