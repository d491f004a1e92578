functor MonoArrayFn (type elem) :> MONO_ARRAY where type elem = elem =
struct
  open Array

  type elem = elem
  type array = elem array
  type vector = elem vector
end
