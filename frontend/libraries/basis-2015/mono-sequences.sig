signature MONO_VECTOR =
sig
  include MONO_VECTOR

  val toList : vector -> elem list
  val append : vector * elem -> vector
  val prepend : elem * vector -> vector
end

signature MONO_ARRAY =
sig
  include MONO_ARRAY

  val toList : array -> elem list
  val toVector : array -> vector
  val fromVector : vector -> array
end
