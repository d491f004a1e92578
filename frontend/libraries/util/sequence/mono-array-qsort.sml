signature MONO_ARRAY_SORT =
sig
  structure A : MONO_ARRAY
  val sort : (A.elem * A.elem -> order) -> A.array -> unit
  val sorted : (A.elem * A.elem -> order) -> A.array -> bool
end

functor ArrayQSortFn (A : MONO_ARRAY) : MONO_ARRAY_SORT =
struct
  structure A = A
  structure Sort =
    Quicksort
      (type 'a array = A.array
       type 'a elem = A.elem
       fun length array = Index.toIndex (A.length array)
       fun get (array, i) = A.sub (array, Index.fromIndex i)
       fun set (array, i, x) = A.update (array, Index.fromIndex i, x))
  open Sort
end
