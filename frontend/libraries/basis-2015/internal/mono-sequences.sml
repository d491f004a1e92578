functor MonoVector2015 (Vector : MONO_VECTOR) =
struct
  open Vector

  val toList = foldr op :: []
  fun append (vector, x) = concat [vector, fromList [x]]
  fun prepend (x, vector) = concat [fromList [x], vector]
end

functor MonoArray2015
  (structure Vector : MONO_VECTOR
   structure Array : MONO_ARRAY where type elem = Vector.elem where type vector = Vector.vector) =
struct
  open Array

  val toList = foldr op :: []
  val toVector = vector
  fun fromVector vector = tabulate (Vector.length vector, fn i => Vector.sub (vector, i))
end
