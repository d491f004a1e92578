(* test: native *) (* test: no-stress *) (* test: status 1 *) (* test: flags --strip *) (* test: runtime max-heap 16m *)
val () = TextIO.output (TextIO.stdOut, "buffered output is not lost\n")
val huge = Array.tabulate (100000000, fn i => i)
val () = print (Int.toString (Array.foldl op+ 0 huge))
