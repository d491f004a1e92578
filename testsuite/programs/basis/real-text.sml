(* Reals to and from decimal. *)

open StringCvt

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")

val () =
  List.app
    (fn x => line
       (map (fn format => Real.fmt format x)
          [EXACT, GEN NONE, GEN (SOME 2), FIX (SOME 0), FIX (SOME 2), SCI (SOME 0), SCI NONE]))
    [ 0.0, ~0.0, 1.0, 0.125, 2.5, ~0.001, 99.5, 1000.0, 10000.0, 123456789012345.0, 1E~7
    , 0.1 + 0.2, Real.negInf ]

val () = line (map (Real.fmt EXACT) [Real.maxFinite, Real.minNormalPos, Real.minPos, 1E23])
val () =
  line
    (map (fn format => attempt (fn () => (ignore (Real.fmt format); "accepted")))
       [FIX (SOME ~1), GEN (SOME 0)])

fun scan text =
  case Real.scan Substring.getc (Substring.full text) of
    SOME (x, rest) => Real.fmt EXACT x ^ "|" ^ Substring.string rest
  | NONE => "NONE"

val () =
  line (map scan [" -1.5e+2x", ".5", "1.", "1e", "1.e3", ".", "~0", "+INFINITY", "infi", "NaN"])
val () = line (map scan ["1e400", "1e~400", "1e99999999999999999999", "0e99999999999999999999"])

(* Halfway between two reals, and a hair above. *)
val () = line (map scan ["9007199254740993", "9007199254740993.0000000000000000000000000000001"])

val () =
  line
    (map (IEEEReal.toString o valOf o IEEEReal.fromString)
       ["0012.3400", "~0.00", "1e99999999999", "1e~99999999999"])

val () =
  line (map (fn digits =>
              case Real.fromDecimal {class = IEEEReal.NORMAL, sign = true, digits = digits, exp = 1} of
                SOME x => Real.toString x
              | NONE => "NONE")
          [[2, 5], [10], []])

(* On each side of the choice between the two general forms. *)
val () = line (map Real.toString [15E3, 15E4, 0.0015, 0.00015, 123456789012E3, 123456789012E4])
