(* test: optimised *)
(* Ten million frames, each holding a pointer that the collector must find. *)
fun build 0 = []
  | build n = let val cell = ref n in cell :: build (n - 1) end

fun total [] = 0
  | total (cell :: cells) = total cells + !cell

val () = print (Int.toString (total (build 10000000)) ^ "\n")
