(* Integers of a width that the primitives lack.

   A value is held sign-extended in the next native width, so each operation
   is the native one followed by a check of the narrower bounds. *)
functor NarrowInteger (Width : INTEGER_WIDTH) : INTEGER =
struct
  structure Held = NativeInteger (Width)
  open Held

  fun check n = if n < Width.minimum orelse n > Width.maximum then raise Overflow else n

  fun fromInt n = check (Held.fromInt n)
  fun fromLarge n = check (Held.fromLarge n)
  fun m + n = check (Held.+ (m, n))
  fun m - n = check (Held.- (m, n))
  fun m * n = check (Held.* (m, n))
  fun m div n = check (Held.div (m, n))
  fun quot (m, n) = check (Held.quot (m, n))
  fun ~ n = check (Held.~ n)
  fun abs n = check (Held.abs n)

  fun scan radix read source =
    case Held.scan radix read source of
      SOME (n, rest) => SOME (check n, rest)
    | NONE => NONE

  fun fromString s = StringCvt.scanString (scan StringCvt.DEC) s
end
