(* Vector loops at their edges: lengths around a trip, arrays that are one, and rows that overlap. *)
val zero = length (CommandLine.arguments ())
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun hash a = Array.foldl (fn (x, h) => (31 * h + x mod 1009) mod 1000003) 0 a
fun numbers n = Array.tabulate (n + zero, fn i => i * i mod 23 - 7)
fun line name work =
  print (name ^ " " ^ Int.toString (foldl (fn (n, h) => (7 * h + work n) mod 1000003) 0 [0, 3, 8, 9, 15, 31, 33, 47, 70]) ^ "\n")
fun attempt (a, f) = (f (); hash a) handle Subscript => hash a + 1 | Overflow => hash a + 2

(* The last trip may repeat iterations only if the target is not the source. *)
(*@noinline*)
fun mix (old, new) =
  for (0, Array.length new - 2) (fn i =>
    Array.update (new, i, (Array.sub (old, i) + 2 * Array.sub (old, i + 1) - Array.sub (old, i + 2) + 5 * i) div 3))
val () = line "apart" (fn n => let val b = numbers n in mix (numbers n, b); hash b end)
val () = line "in place" (fn n => let val a = numbers n in mix (a, a); hash a end)
val () = line "large" (fn n => let val (a, b) = (numbers (n + 9), numbers (n + 9))
                               in Array.update (a, n, valOf Int.maxInt div 2); attempt (b, fn () => mix (a, b)) end)

(*@noinline*)
fun smooth (old, new) =
  let fun at i = Array.sub (old, Int.max (0, Int.min (i, Array.length old - 1)))
  in Array.modifyi (fn (i, _) => at (i - 1) + at (i + 1)) new end
val () = line "clamped" (fn n => let val b = numbers (n + 12) in smooth (numbers (n + 1), b); hash b end)

(*@noinline*)
fun columns (a : word array, width, stride) =
  for (0, width) (fn j => for (0, 5 + zero) (fn i =>
    Array.update (a, i * stride + j, 0w3 * Array.sub (a, i * stride + j) + Word.fromInt j)))
fun withStride stride n =
  let val a = Array.tabulate (120, Word.fromInt)
  in columns (a, n, stride) handle Subscript => (); Word.toInt (Array.foldl (fn (x, h) => 0w31 * h + x) 0w0 a mod 0w1000003) end
val () = app (fn stride => line "columns" (withStride stride)) [0, 1, 7, 8, 20]

(*@noinline*)
fun rotate text = String.map (fn c => if Char.isLower c then chr ((ord c - 84) mod 26 + 97) else c) text
val () = line "rotated" (fn n =>
  CharVector.foldl (fn (c, h) => (31 * h + ord c) mod 1000003) 0 (rotate (CharVector.tabulate (n, fn i => chr (i * 37 mod 256)))))

val reals = [~0.0, 0.0, ~0.5, 0.5, ~1.0, 2.5, ~2.5, 4503599627370495.5, ~4503599627370495.5, 1E300, Real.negInf, 0.0 / 0.0]
fun showReal x =
  print (if Real.isNan x then " nan"
         else (if Real.signBit x then " -" else " +") ^ Real.fmt (StringCvt.FIX (SOME 0)) (Real.min (abs x, 1E16)))
val () = let val a = Array.fromList reals in Array.modify Real.realFloor a; Array.app showReal a; print "\n" end
val () = (app (showReal o Real.realFloor) reals; print "\n"; app (showReal o Real.realCeil) reals; print "\n")
