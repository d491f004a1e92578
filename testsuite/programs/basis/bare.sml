(* `SOME` is a variable here, and only `=` is infix. *)
fun first (:: (SOME, _) : string list) = SOME
  | first nil = raise Match
fun + (a, b) : int = Int.+ (a, b)
val () = TextIO.print (first [if + (1, 2) = 3 then "bare\n" else "wrong\n"])
