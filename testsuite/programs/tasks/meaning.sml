(* test: whole *)
(* What forks and loops compute, and which exception wins. With the default workers, and interpreted. *)
fun say text = print (text ^ "\n")
fun fib n =
  if n < 2 then n
  else let val (a, b) = ForkJoin.par (fn () => fib (n - 1), fn () => fib (n - 2)) in a + b end
val () = say (Int.toString (fib 15))

exception Left and Right and At of int
fun outcome work = (work (); "none") handle At i => "At " ^ Int.toString i | exn => exnName exn
val ran = ref 0
val () = say (outcome (fn () => ForkJoin.par (fn () => raise Left, fn () => raise Right)))
val () = say (outcome (fn () => ForkJoin.par (fn () => fib 10, fn () => raise Right)))
val () = say (outcome (fn () => ForkJoin.par (fn () => raise Left, fn () => ran := fib 12)))
val () = say (Int.toString (!ran))

(* Every leaf runs, though most are under a left side that raises. *)
val leaves = Array.array (256, 0)
fun tree (low, 1) = (Array.update (leaves, low, 1); if low mod 50 = 7 then raise At low else ())
  | tree (low, n) = ignore (ForkJoin.par (fn () => tree (low, n div 2), fn () => tree (low + n div 2, n div 2)))
val () = say (outcome (fn () => tree (0, 256)) ^ " " ^ Int.toString (Array.foldl op+ 0 leaves))

fun failing i = if i mod 400 = 399 then raise At i else ()
val () = say (outcome (fn () => ForkJoin.parfor 7 (0, 2000) failing))
val () = say (outcome (fn () => ForkJoin.parform (500, 2000) failing))
val () = say (outcome (fn () => ForkJoin.parfor 0 (5, 5) (fn i => raise At i)))
val () = say (outcome (fn () => ForkJoin.parform (5, ~5) (fn i => raise At i)))
val () = say (outcome (fn () => ForkJoin.alloc ~1 : int array))

val squares = ForkJoin.alloc 300
val () = ForkJoin.parfor ~3 (0, 300) (fn i => Array.update (squares, i, (i * i, Int.toString i)))
val () = say (Int.toString (ForkJoin.reducem op+ 0 (0, 300) (fn i => #1 (Array.sub (squares, i)))))
(* Joining text is associative, and not commutative. *)
val () = say (ForkJoin.reducem op^ "" (~3, 25) Int.toString)
val () = say (ForkJoin.pareduce (8, 14) "" (fn (i, text) => text ^ #2 (Array.sub (squares, i))) op^)
val top = valOf Int.maxInt
val () = say (Int.toString (ForkJoin.reducem op+ 0 (top - 100, top) (fn i => top - i)))
