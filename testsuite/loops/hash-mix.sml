(* Multiplies, rotations and xors of 32-bit words, through Array.modify and foldl. *)

fun rotate (x, n) = Word32.orb (Word32.<< (x, n), Word32.>> (x, 0w32 - n))
fun mix x =
  let val y = rotate (x * 0wxCC9E2D51, 0w15) * 0wx1B873593
  in Word32.xorb (y, Word32.>> (y, 0w13)) + 0wxE6546B64 end

fun main () =
  let
    val a = Array.tabulate (4099, Word32.fromInt)
    fun rounds (0, h) = h
      | rounds (r, h) = (Array.modify mix a; rounds (r - 1, Array.foldl Word32.xorb (h * 0w5) a))
  in
    print (Word32.toString (rounds (200000, 0w0)) ^ "\n")
  end

val () = main ()
