structure RawArraySlice =
struct
  structure Slices = Slices (
    type 'a sequence = 'a array
    val length = RawArray.length
    val get = RawArray.get)
  open Slices

  fun update (s, i, x) = RawArray.set (sequence s, locate (s, i), x)
  fun vector s = RawArray.toVector (sequence s, start s, count s)

  local open Index in
    fun copy {src, dst, di} =
      ( checkRange (RawArray.length dst, toIndex di, count src)
      ; RawArray.copy (dst, toIndex di, sequence src, start src, count src)
      )

    fun copyVec {src, dst, di} =
      ( checkRange (RawArray.length dst, toIndex di, RawVectorSlice.count src)
      ; ignore (RawVectorSlice.place (dst, toIndex di, src))
      )

    fun modifyi f s =
      appi (fn (i, x) => RawArray.set (sequence s, start s + toIndex i, f (i, x))) s
  end

  fun modify f s = modifyi (fn (_, x) => f x) s
end
