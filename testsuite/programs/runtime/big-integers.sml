(* test: native *) (* test: no-stress *)
(* Division undoes multiplication, in each rounding and for each sign, at the sizes where the
   runtime changes its method. *)
val magnitudes =
  List.concat
    (map (fn bits => [IntInf.pow (2, bits) - 1, IntInf.pow (2, bits), IntInf.pow (3, bits * 5 div 8)])
       [1, 62, 64, 200, 1900, 40000])
val numbers = magnitudes @ map IntInf.~ magnitudes

fun holds (a : IntInf.int, b) =
  a div b * b + a mod b = a andalso IntInf.quot (a, b) * b + IntInf.rem (a, b) = a
  andalso abs (a mod b) < abs b andalso abs (IntInf.rem (a, b)) < abs b
  andalso IntInf.sign (a mod b) * IntInf.sign b >= 0
  andalso IntInf.sign (IntInf.rem (a, b)) * IntInf.sign a >= 0

fun agrees (a, b) = holds (a, b) andalso a * b div b = a andalso holds (a * b - 1, b)

fun bitsAgree a =
  IntInf.~>> (a, 0w70) = a div IntInf.pow (2, 70) andalso IntInf.andb (a, 1023) = a mod 1024

val () = print (Bool.toString (List.all (fn a => List.all (fn b => agrees (a, b)) numbers) numbers) ^ "\n")
val () = print (Bool.toString (List.all bitsAgree numbers) ^ "\n")
val () = print (IntInf.toString (IntInf.pow (7, 150000) * IntInf.pow (11, 100000) mod 1000000007) ^ "\n")
