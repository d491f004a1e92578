(* Constants of every type, layers, records and constructors with several fields. *)

fun say words = print (String.concatWith " " words ^ "\n")

fun keyword "if" = "1" | keyword "then" = "2" | keyword "else" = "3" | keyword "" = "4"
  | keyword "\255" = "5" | keyword "iffy" = "6" | keyword "end" = "7" | keyword _ = "-"
val () = say (map keyword ["if", "then", "else", "", "\255", "iffy", "end", "i", "zz"])

fun big (0 : IntInf.int) = "a" | big 100000000000000000000 = "b" | big ~1 = "c" | big 5 = "d"
  | big ~100000000000000000000 = "e" | big _ = "-"
val () = say (map big [0, IntInf.pow (10, 20), ~1, 5, ~ (IntInf.pow (10, 20)), 6])

fun byte (0w255 : Word8.word, _) = "high" | byte (_, #"\200") = "char" | byte _ = "-"
val () = say (map byte [(0w0 - 0w1, #"a"), (0w1, chr 200), (0w127, #"a")])

fun narrow (~1073741824 : Int31.int) = "least" | narrow _ = "-"
val () = say [narrow (~1073741823 - 1), narrow 0]

fun wide ("\u0100x" : WideString.string) = "wide" | wide _ = "-"
val () = say [wide "\u0100x", wide "x"]

datatype shape = Point of {} | Circle of {radius : int} | Box of int * int | Group of shape list
fun describe (Point nothing) = if nothing = () then "point" else "wrong"
  | describe (Circle (whole as {radius})) = Int.toString (radius + #radius whole)
  | describe (Box (0, _)) = "flat"
  | describe (Box sides) = Int.toString (op * sides)
  | describe (Group [single]) = describe single
  | describe (Group (all as _ :: _ :: _)) = Int.toString (length all)
  | describe (Group []) = "empty"
val sides = (3, 4)
val () = say (map describe
  [Point (), Circle {radius = 2}, Box (0, 1), Box sides, Group (map Box [sides]), Group [Point {}, Point {}]])

(* The last rule is reached from several tests, and wants the tuple that was never built. *)
fun merge (left, right) =
  case (left, right) of
    (1 :: _, 1 :: _) => "ones"
  | (_, [2]) => "two"
  | both => Int.toString (length (op @ both))
val () = say (map merge [([1], [1]), ([1], [2]), ([], [2]), ([1, 5], [3]), ([4], [])])

val {10 = ten, 9 = nine, b, a = _ : unit, ...} = {a = (), 9 = "9", b = "b", 10 = "10", 1 = 1.0}
val () = say [nine, ten, b]
