val bits = map valOf [C_Char.precision, C_Short.precision, C_Int.precision, C_Long.precision]
val size : C_Size.t = C_Size.fromInt ~1
val () = print (String.concatWith " " (map Int.toString bits @ [C_Size.toString size]) ^ "\n")
