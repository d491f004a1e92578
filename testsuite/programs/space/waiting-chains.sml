(* test: optimised *) (* test: runtime max-heap 24m *) (* test: whole *)
(* A `map` frees its input though its fold comes much later. One input fits the heap, and six do not. *)
val zero = length (CommandLine.arguments ())
fun load k =
  let fun loop (0, lines) = lines
        | loop (i, lines) = loop (i - 1, CharVector.tabulate (500000 + zero + i, fn _ => chr k) :: lines)
  in loop (16, []) end

fun main () =
  let
    val a = map size (load 1)
    val b = map size (load 2)
    val c = map size (load 3)
    val d = map size (load 4)
    val e = map size (load 5)
    val f = map size (load 6)
  in
    foldl Int.max 0 a + foldl Int.max 0 b + foldl Int.max 0 c + foldl Int.max 0 d + foldl Int.max 0 e + foldl Int.max 0 f
  end
val () = print (Int.toString (main ()) ^ "\n")
