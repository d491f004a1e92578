(* A hash whose every step needs the one before, though the mixing of each word does not. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()

fun rotate (x, n) = Word32.orb (Word32.<< (x, n), Word32.>> (x, 0w32 - n))
fun step (k, h) =
  rotate (Word32.xorb (h, rotate (k * 0wxCC9E2D51, 0w15) * 0wx1B873593), 0w13) * 0w5 + 0wxE6546B64

fun main () =
  let
    val v = Vector.tabulate (5000, fn i => Word32.fromInt (i * 7))
    val h = ref 0w1
  in
    for (0, 30000) (fn _ => h := Vector.foldl step (!h) v);
    print (Word32.toString (!h) ^ "\n")
  end

val () = main ()
