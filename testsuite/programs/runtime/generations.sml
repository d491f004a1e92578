(* Old refs, small arrays and large arrays all keep young objects alive, also after bulk copies. *)
fun fresh n = Int.toString n ^ "!"

val cell = ref ""
val small = Array.array (10, "")
val large = Array.array (20000, "")

fun step n =
  ( cell := fresh n
  ; Array.update (small, n mod 10, fresh (n + 1))
  ; Array.copy {src = small, dst = large, di = 97 * n} )

val () = List.app step (List.tabulate (200, fn n => n))
val () = print (String.concatWith " " [!cell, Array.sub (small, 3), Array.sub (large, 97 * 15 + 6)])
val () = print ("\n" ^ Int.toString (Array.foldl (fn (s, n) => n + size s) 0 large) ^ "\n")
