functor Buffer
  (structure Array : MONO_ARRAY
   structure VectorSlice : MONO_VECTOR_SLICE
     where type elem = Array.elem
     where type vector = Array.vector
   structure ArraySlice : MONO_ARRAY_SLICE
     where type elem = Array.elem
     where type array = Array.array
     where type vector = Array.vector
     where type vector_slice = VectorSlice.slice
   val filler : Array.elem) :>
  MONO_BUFFER
    where type elem = Array.elem
    where type vector = Array.vector
    where type slice = VectorSlice.slice
    where type array = Array.array
    where type array_slice = ArraySlice.slice =
struct
  type elem = Array.elem
  type vector = Array.vector
  type slice = VectorSlice.slice
  type array = Array.array
  type array_slice = ArraySlice.slice
  datatype buf = Buf of {store : array ref, used : int ref, hint : int}

  val maxLen = Array.maxLen

  fun new hint = Buf {store = ref (Array.array (hint, filler)), used = ref 0, hint = hint}
  fun clear (Buf {used, ...}) = used := 0
  fun reset (Buf {store, used, hint}) = (store := Array.array (hint, filler); used := 0)

  fun filled (Buf {store, used, ...}) = ArraySlice.slice (!store, 0, SOME (!used))
  fun length (Buf {used, ...}) = !used
  fun sub (buffer, i) = ArraySlice.sub (filled buffer, i)
  fun contents buffer = ArraySlice.vector (filled buffer)
  fun copy {src, dst, di} = ArraySlice.copy {src = filled src, dst = dst, di = di}

  (*@noinline*)
  fun grow (buffer as Buf {store, used, ...}, count) =
    let
      val () = if count > maxLen - !used then raise Size else ()
      val larger = Array.array (!used + Int.min (Int.max (count, !used), maxLen - !used), filler)
    in
      copy {src = buffer, dst = larger, di = 0}; store := larger
    end

  fun reserve (buffer as Buf {store, used, ...}, count) =
    if count < 0 then raise Size
    else if count > Array.length (!store) - !used then grow (buffer, count)
    else ()

  (*@inline*)
  fun add (buffer as Buf {store, used, ...}, count, write) =
    (reserve (buffer, count); write (!store, !used); used := !used + count)

  fun add1 (buffer, x) = add (buffer, 1, fn (store, i) => Array.update (store, i, x))

  fun addSlice (buffer, slice) =
    add (buffer, VectorSlice.length slice, fn (store, i) =>
      ArraySlice.copyVec {src = slice, dst = store, di = i})

  fun addArrSlice (buffer, slice) =
    add (buffer, ArraySlice.length slice, fn (store, i) =>
      ArraySlice.copy {src = slice, dst = store, di = i})

  fun addVec (buffer, vector) = addSlice (buffer, VectorSlice.full vector)
  fun addArr (buffer, array) = addArrSlice (buffer, ArraySlice.full array)
end
