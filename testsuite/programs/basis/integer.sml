(* The fixed-width integers: their bounds, division, and text. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")

functor Edges (I : INTEGER) =
struct
  val (least, most, minusOne) = (valOf I.minInt, valOf I.maxInt, I.fromInt ~1)
  fun try compute = attempt (fn () => I.toString (compute ()))
  val () =
    line
      [ Int.toString (valOf I.precision) ^ " bits:", I.toString least, I.toString most
      , try (fn () => I.- (most, minusOne)), try (fn () => I.+ (least, minusOne))
      , try (fn () => I.abs least), try (fn () => I.* (least, minusOne))
      , try (fn () => I.quot (least, minusOne)), try (fn () => I.mod (least, minusOne))
      , try (fn () => I.div (most, I.fromInt 0)), try (fn () => I.fromLarge (I.toLarge most + 1))
      , try (fn () => valOf (I.fromString (I.toString least)))
      , try (fn () => valOf (I.fromString (IntInf.toString (I.toLarge most + 1)))) ]
end

structure A = Edges (Int1) and B = Edges (Int7) and C = Edges (Int8) and D = Edges (Int16)
and E = Edges (Int31) and F = Edges (Int32) and G = Edges (Int64)

val () =
  List.app
    (fn (m, n) => line (map Int.toString [m, n, m div n, m mod n, Int.quot (m, n), Int.rem (m, n)]))
    [(7, 2), (~7, 2), (7, ~2), (~7, ~2)]

val () =
  line
    (map (fn radix => Int.fmt radix ~255)
       [StringCvt.BIN, StringCvt.OCT, StringCvt.DEC, StringCvt.HEX])
val () = line (map Int.toString [0, 9, 10, 99, 100, 999999999, 1000000000, ~10])

fun scan radix text =
  case Int.scan radix Substring.getc (Substring.full text) of
    SOME (n, rest) => Int.toString n ^ "|" ^ Substring.string rest
  | NONE => "NONE"

val () = line (map (scan StringCvt.DEC) [" +12x", "-3", "~ 3", "", "0x10", "007"])
val () = line (map (scan StringCvt.HEX) ["0x1f", "~0XFFg", "0xg", "g"])
val () = line (map (scan StringCvt.BIN) ["1012", "2"])
