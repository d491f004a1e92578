(* IntInf on both sides of the unboxed range. *)

fun show label compute =
  print (label ^ ": " ^ (IntInf.toString (compute ()) handle e => exnName e) ^ "\n")
fun power n = IntInf.pow (2, n)
fun factorial 0 : IntInf.int = 1 | factorial n = n * factorial (n - 1)

val () = show "2^62 - 1 + 1" (fn () => (power 62 - 1) + 1)
val () = show "-2^62 - 1" (fn () => ~ (power 62) - 1)
val () = show "30!" (fn () => factorial 30)
val () = show "30! div -29!" (fn () => factorial 30 div ~ (factorial 29))
val () = show "-(2^100 + 1) mod 2^64" (fn () => ~ (power 100 + 1) mod power 64)
val () = show "-(2^100 + 1) rem 2^64" (fn () => IntInf.rem (~ (power 100 + 1), power 64))
val () = show "divMod" (fn () => op + (IntInf.divMod (~ (power 70) - 1, power 69)))
val () = show "quotRem" (fn () => op + (IntInf.quotRem (~ (power 70) - 1, power 69)))
val () = show "quotRem by zero" (fn () => #1 (IntInf.quotRem (1, 0)))
val () = show "0 ^ -1" (fn () => IntInf.pow (0, ~1))
val () = show "-1 ^ -3" (fn () => IntInf.pow (~1, ~3))
val () = show "2 ^ -1" (fn () => IntInf.pow (2, ~1))
val () = show "log2" (fn () => IntInf.fromInt (IntInf.log2 (power 200 - 1)))
val () = show "log2 0" (fn () => IntInf.fromInt (IntInf.log2 0))
val () = show "andb" (fn () => IntInf.andb (~ (power 64), power 66 - 1))
val () = show "xorb" (fn () => IntInf.xorb (~1, power 64))
val () = show "shift right rounds down" (fn () => IntInf.~>> (~ (power 80) - 1, 0w80))
val () = show "toInt" (fn () => IntInf.fromInt (IntInf.toInt (power 63)))
val () = show "from hexadecimal" (fn () =>
  valOf (StringCvt.scanString (IntInf.scan StringCvt.HEX) "~0x10000000000000000"))
val () = show "round trip" (fn () =>
  valOf (IntInf.fromString (IntInf.toString (factorial 300))) - factorial 300)
