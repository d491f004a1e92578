(* Words of a width that the primitives lack.

   A value is held zero-extended in the next native width, so each operation
   that can set the spare bits clears them again. *)
functor NarrowWord (Width : WORD_WIDTH) : WORD =
struct
  structure Held = NativeWord (Width)
  open Held

  fun wrap w = andb (w, Width.maximum)

  val shiftLeft = _prim "shl" : word64 * int64 -> word64
  val shiftRightSigned = _prim "sar" : word64 * int64 -> word64

  fun toLargeX w =
    let val spare = Index.- (64, Width.bits)
    in shiftRightSigned (shiftLeft (toLarge w, spare), spare)
    end

  fun fromLarge w = wrap (Held.fromLarge w)
  val toLargeWordX = toLargeX
  val fromLargeWord = fromLarge
  fun toLargeIntX w = Word64.toLargeIntX (toLargeX w)
  fun fromLargeInt n = wrap (Held.fromLargeInt n)
  fun toIntX w = Word64.toIntX (toLargeX w)
  fun fromInt n = wrap (Held.fromInt n)

  fun notb w = wrap (Held.notb w)
  fun << (w, n) = wrap (Held.<< (w, n))
  fun ~>> (w, n) = fromLarge (Word64.~>> (toLargeX w, n))
  fun v + w = wrap (Held.+ (v, w))
  fun v - w = wrap (Held.- (v, w))
  fun v * w = wrap (Held.* (v, w))
  fun ~ w = wrap (Held.~ w)
end
