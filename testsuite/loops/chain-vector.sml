(* A fold of two maps of a tabulated vector. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()

fun round r =
  Vector.foldl Word32.xorb 0w0
    (Vector.map (fn x => x * x + r)
       (Vector.map (fn x => Word32.xorb (x, Word32.>> (x, 0w3))) (Vector.tabulate (6000, fn i => Word32.fromInt i * r))))

fun main () =
  let val total = ref 0w0 in
    for (0, 250000) (fn r => total := !total + round (Word32.fromInt r));
    print (Word32.toString (!total) ^ "\n")
  end

val () = main ()
