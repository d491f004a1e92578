(* test: optimised *) (* test: runtime max-heap 32m *) (* test: whole *)
(* A `map` frees its input before the fold's function allocates. One input fits the heap, and two do not. *)
val zero = length (CommandLine.arguments ())
fun load k = Vector.tabulate (4 + zero, fn i => CharVector.tabulate (5000000 + i, fn _ => chr k))
(*@noinline*) fun keep x = x
fun count k = Vector.foldl (fn (line, sum) => sum + ord (String.sub (line, k))) 0 (keep (load k))

val total = Vector.foldl (fn (n, sum) => sum + count (n mod 7)) 0 (Vector.map size (keep (load 1)))
val () = print (Int.toString total ^ "\n")
