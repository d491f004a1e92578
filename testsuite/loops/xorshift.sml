(* Many 64-bit generators side by side, stepped by a loop that counts down. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()

fun next x =
  let
    val x = Word64.xorb (x, Word64.<< (x, 0w13))
    val x = Word64.xorb (x, Word64.>> (x, 0w7))
  in Word64.xorb (x, Word64.<< (x, 0w17)) end

fun main () =
  let
    val a = Array.tabulate (2001, fn i => Word64.fromInt (i + 1))
    fun down (i, sum) =
      if i < 0 then sum
      else let val x = next (Array.sub (a, i)) in Array.update (a, i, x); down (i - 1, sum + x) end
    val sum = ref 0w0
  in
    for (0, 300000) (fn _ => sum := down (Array.length a - 1, !sum));
    print (Word64.toString (!sum) ^ "\n")
  end

val () = main ()
