(* Rotations by amounts that the data decide, and eight rounds of a cyclic redundancy check. *)
fun rotate (x, n) = Word32.orb (Word32.>> (x, n), Word32.<< (x, Word.andb (0w32 - n, 0w31)))
fun divide (0, x) = x
  | divide (k, x) =
      divide (k - 1, if Word32.andb (x, 0w1) = 0w1 then Word32.xorb (Word32.>> (x, 0w1), 0wxEDB88320) else Word32.>> (x, 0w1))
fun mix x = divide (8, rotate (x * 0w747796405, Word.fromLarge (Word32.toLarge (Word32.>> (x, 0w27)))))

fun main () =
  let
    val a = Array.tabulate (4099, Word32.fromInt)
    fun rounds (0, h) = h
      | rounds (r, h) = (Array.modify mix a; rounds (r - 1, Array.foldl op+ h a))
  in
    print (Word32.toString (rounds (50000, 0w0)) ^ "\n")
  end

val () = main ()
