(* Sequences of small options, which hold their elements as integers. *)
fun line words = print (String.concatWith " " words ^ "\n")
fun show toString NONE = "-"
  | show toString (SOME x) = toString x
fun list array = Array.foldr op :: [] array

val three = 3 + length (CommandLine.arguments ())

val table : Int32.int option array = Array.array (three + 2, SOME ~1)
val () = Array.update (table, 1, NONE)
val () = Array.update (table, 2, Int32.minInt)
val () = Array.update (table, 3, Int32.maxInt)
val () = Array.update (table, 4, SOME 0)
val () = line (map (show Int32.toString) (list table))
val () = ArraySlice.copy {src = ArraySlice.slice (table, 0, SOME 3), dst = table, di = 1}
val frozen = Vector.map (Option.map (fn n => n div 2)) (Array.vector table)
val () = line (map (show Int32.toString) (Vector.foldr op :: [] frozen))
val () = line (map Bool.toString [Vector.sub (frozen, 2) = NONE, frozen = Array.vector table])
val () = Array.update (table, three + 2, NONE) handle Subscript => line ["Subscript"]

val letters = Array.tabulate (three, fn 0 => SOME #"\255" | 1 => NONE | _ => SOME #"\000")
val () = line (map (show Char.toString) (list letters))

datatype colour = White | Black
datatype square = Empty | Wall | Piece of colour * Int16.int * Word32.word | Hole

fun square Empty = "empty"
  | square Wall = "wall"
  | square Hole = "hole"
  | square (Piece (colour, n, w)) =
      concat [if colour = White then "white" else "black", Int16.toString n, ":", Word32.toString w]

val board = Array.fromList [Hole, Piece (Black, ~32768, 0wxFFFFFFFF), Empty, Piece (White, 7, 0w1), Wall]
val () = Array.modify (fn Piece (colour, n, w) => Piece (colour, n + 1, w - 0w1) | other => other) board
val () = line (map square (list board))
