(* test: native *) (* test: no-stress *) (* test: status 1 *) (* test: flags --strip *) (* test: runtime max-stack 8m *)
fun descend n : int = if n < 0 then 0 else descend (n + 1) div 2 + 1

val () = TextIO.output (TextIO.stdOut, "buffered output is not lost\n")
val () = print (Int.toString (descend 0))
