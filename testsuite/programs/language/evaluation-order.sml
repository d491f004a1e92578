(* test: annotation nonexhaustiveMatch ignore *) (* test: whole *)

(* Everything is evaluated from left to right, as it is written. *)

fun note text value = (print text; value)
fun line () = print "\n"

val _ = (note "a" 1, note "b" 2, note "c" 3) before line ()
val {early, late} = {late = note "a" 1, early = note "b" 2} before line ()
val _ = [note "a" early, note "b" late] before line ()
val _ = note "a" (fn x => note "c" (fn y => note "e" (x + y))) (note "b" 1) (note "d" 2) before line ()

(* These become primitives with their operands exchanged. *)
val _ = (note "a" 1 > note "b" 2, note "c" "x" >= note "d" "y") before line ()

datatype pair = Pair of {second : int, first : int}
val Pair {first, second} = Pair {second = note "a" 2, first = note "b" 1} before line ()
val () = print (Int.toString (10 * first + second) ^ "\n")

val _ = note "a" false andalso note "X" true orelse note "b" true orelse note "X" true
val () = line ()

(* The clauses of a curried function are not tried until it has all its arguments. *)
fun only 0 y = y
val partial = only 1
val () = print (partial "wrong\n" handle Match => "matched late\n")

(* A `ref` pattern reads the cell before the body can change it. *)
fun bump (cell as ref old) = (cell := old + 1; old)
val () = print (Int.toString (bump (ref 7)) ^ "\n")

val count = ref 0
val () = while !count < 3 andalso note "." true do count := !count + 1
val () = line ()

val x = note "a" 1 and y = note "b" 2
val x = y and y = x
val () = print (Int.toString x ^ Int.toString y ^ "\n")
