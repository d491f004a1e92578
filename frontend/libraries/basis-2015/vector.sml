signature VECTOR =
sig
  include VECTOR

  val toList : 'a vector -> 'a list
  val append : 'a vector * 'a -> 'a vector
  val prepend : 'a * 'a vector -> 'a vector
end

structure Vector : VECTOR =
struct
  open Vector

  fun toList vector = foldr op :: [] vector
  fun append (vector, x) = concat [vector, fromList [x]]
  fun prepend (x, vector) = concat [fromList [x], vector]
end
