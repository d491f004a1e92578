(* Big integers at the sizes where one way of computing gives way to another. *)
val two : IntInf.int = IntInf.fromInt (2 + length (CommandLine.arguments ()))
val magnitudes =
  List.concat (map (fn n => let val p = IntInf.pow (two, n) in [p - 1, p] end) [0, 62, 63, 64, 127, 128, 320])
val numbers = magnitudes @ map IntInf.~ magnitudes

fun check name holds = if holds then () else print (name ^ " is wrong\n")

fun divides (a : IntInf.int, b) =
  let val (q, r, d, m) = (IntInf.quot (a, b), IntInf.rem (a, b), a div b, a mod b)
  in
    check "quot" (q * b + r = a andalso abs r < abs b andalso (r = 0 orelse (r < 0) = (a < 0)));
    check "div" (d * b + m = a andalso abs m < abs b andalso (m = 0 orelse (m < 0) = (b < 0)))
  end

fun pair a b =
  ( check "sum" (a + b - a = b andalso a - b + b = a)
  ; check "bits" (IntInf.xorb (a, b) + 2 * IntInf.andb (a, b) = a + b)
  ; check "or" (IntInf.orb (a, b) + IntInf.andb (a, b) = a + b)
  ; if b = 0 then () else (divides (a, b); check "product" (a * b div b = a)) )

fun shifts a count =
  let val power = IntInf.pow (two, Word.toInt count)
  in check "<<" (IntInf.<< (a, count) = a * power); check "~>>" (IntInf.~>> (a, count) = a div power)
  end

fun single a =
  ( check "abs" (abs a = (if a < 0 then 0 - a else a))
  ; app (shifts a) [0w0, 0w1, 0w61, 0w62, 0w63, 0w64, 0w127, 0w128]
  ; app (pair a) numbers )

val () = (app single numbers; print (Int.toString (length numbers) ^ " numbers\n"))
