(* test: runtime procs 4 force-steals *)
(* test: optimised *)
(* An exception ends a loop, however much of it other workers have taken. *)
exception Found of int

fun search wanted =
  (ForkJoin.parform (0, 1000000000000000) (fn i => if i >= wanted andalso i mod 7 = 0 andalso i < wanted + 99 then raise Found i else ()); 0)
  handle Found i => i

val () = app (fn wanted => print (Int.toString (search wanted) ^ "\n")) [0, 10, 5000]
