(* A literal of each length equals itself, and nothing that differs from it in one byte or in length. *)
fun classify "" = 0
  | classify "a" = 1
  | classify "ab" = 2
  | classify "ab\255" = 3
  | classify "ab\255d" = 4
  | classify "ab\255defg" = 7
  | classify "ab\255defg\128" = 8
  | classify "ab\255defg\128i" = 9
  | classify "ab\255defg\128ijklmnop" = 16
  | classify "ab\255defg\128ijklmnopq" = 17
  | classify _ = ~1

val whole = "ab\255defg\128ijklmnopqr"
val prefixes = List.tabulate (size whole + 1, fn n => String.substring (whole, 0, n))
fun spoil (s, at) = CharVector.mapi (fn (i, c) => if i = at then #"?" else c) s
fun isExact s = List.all (fn at => classify (spoil (s, at)) = ~1) (List.tabulate (size s, fn at => at))

val () = print (String.concatWith " " (map (Int.toString o classify) prefixes) ^ "\n")
val () = print (Bool.toString (List.all isExact prefixes) ^ "\n")
