structure MLtonParallel : MLTON_PARALLEL =
struct
  val numberOfProcessors = Index.fromIndex (Workers.count ())
  fun processorNumber () = Index.fromIndex (Workers.number ())

  fun compareAndSwap (cell : 'a ref) (old, new) =
    (_prim "ref.compare_and_swap" : 'a ref * 'a * 'a -> 'a) (cell, old, new)

  (* Unlike the processor's own addition, this can raise `Overflow`, and suits any `int`. *)
  (*@inline*)
  fun add (swap, guess, amount : int) =
    let
      fun attempt old =
        let val found = swap (old, old + amount)
        in if (_prim "same" : int * int -> bool) (found, old) then old else attempt found
        end
    in
      attempt guess
    end

  fun fetchAndAdd cell amount = add (compareAndSwap cell, !cell, amount)

  structure Unsafe =
  struct
    fun arrayUninit n = RawArray.allocate (Index.toIndex n)

    fun arrayCompareAndSwap (array : 'a array, i) (old, new) =
      (_prim "array.compare_and_swap" : 'a array * int64 * 'a * 'a -> 'a) (array, Index.toIndex i, old, new)

    fun arrayFetchAndAdd (place as (array, i)) amount =
      add (arrayCompareAndSwap place, RawArray.get (array, Index.toIndex i), amount)
  end

  fun checked (place as (array, i)) =
    if Index.below (Index.toIndex i, RawArray.length array) then place else raise Subscript

  fun arrayCompareAndSwap place values = Unsafe.arrayCompareAndSwap (checked place) values
  fun arrayFetchAndAdd place amount = Unsafe.arrayFetchAndAdd (checked place) amount
end
