signature ARRAY =
sig
  include ARRAY

  val toList : 'a array -> 'a list
  val toVector : 'a array -> 'a vector
  val fromVector : 'a vector -> 'a array
end

structure Array : ARRAY =
struct
  open Array

  fun toList array = foldr op :: [] array
  val toVector = vector
  fun fromVector vector = tabulate (Vector.length vector, fn i => Vector.sub (vector, i))
end
