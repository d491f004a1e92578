signature ARRAY_SORT =
sig
  val sort : ('a * 'a -> order) -> 'a array -> unit
  val sorted : ('a * 'a -> order) -> 'a array -> bool
end

structure ArrayQSort : ARRAY_SORT =
  Quicksort (open RawArray type 'a array = 'a array type 'a elem = 'a)
