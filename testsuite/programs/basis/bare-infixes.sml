val () = TextIO.print (first ((if 1 + 2 <> 3 then "wrong\n" else "infix\n") :: nil))
