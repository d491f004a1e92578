signature MLTON_PARALLEL =
sig
  val numberOfProcessors : int
  val processorNumber : unit -> int

  val compareAndSwap : 'a ref -> 'a * 'a -> 'a
  val arrayCompareAndSwap : 'a array * int -> 'a * 'a -> 'a
  val fetchAndAdd : int ref -> int -> int
  val arrayFetchAndAdd : int array * int -> int -> int

  structure Unsafe :
  sig
    val arrayUninit : int -> 'a array
    val arrayCompareAndSwap : 'a array * int -> 'a * 'a -> 'a
    val arrayFetchAndAdd : int array * int -> int -> int
  end
end
