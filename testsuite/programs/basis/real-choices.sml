(* Choices between reals and divisions by constants, which have instructions of their own. *)
val zero = real (length (CommandLine.arguments ()))
val reals = [zero, ~zero, 1.0 + zero, Real.posInf, zero / zero]
fun show x = if Real.isNan x then "nan" else Real.fmt StringCvt.EXACT x
fun line words = print (String.concatWith " " words ^ "\n")
fun table f = line (List.concat (map (fn x => map (fn y => show (f (x, y))) reals) reals))

val () = table Real.min
val () = table Real.max
val () = table (fn (x, y) => if x < y then x else y)
val () = table (fn (x, y) => if x > y then x else y)

(* No real is the reciprocal of the last two. *)
val () = app (fn x => line (map show [x / 4.0, x / ~0.5, x / 3.0, x / Real.minPos])) [5.0 + zero, 6.0 * Real.minPos + zero]
