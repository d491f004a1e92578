local
  structure VectorRanges = Ranges (open VectorSlice type 'a elem = 'a type 'a sequence = 'a vector)
  structure ArrayRanges = Ranges (open ArraySlice type 'a elem = 'a type 'a sequence = 'a array)
in
structure Vector =
struct
  open Vector VectorRanges
  fun extract range = VectorSlice.vector (VectorSlice.slice range)
  fun mapi f (range as (_, start, _)) =
    VectorSlice.mapi (fn (i, x) => f (start + i, x)) (VectorSlice.slice range)
end

structure Array =
struct
  open Array ArrayRanges
  fun extract range = ArraySlice.vector (ArraySlice.slice range)
  fun modifyi f (range as (array, _, _)) = appi (fn (i, x) => update (array, i, f (i, x))) range
  fun copy {src, si, len, dst, di} =
    ArraySlice.copy {src = ArraySlice.slice (src, si, len), dst = dst, di = di}
  fun copyVec {src, si, len, dst, di} =
    ArraySlice.copyVec {src = VectorSlice.slice (src, si, len), dst = dst, di = di}
end
end
