(* Attributes change no result, and `noalloc` accepts what the optimiser makes free of allocation. *)

(*@noalloc*)
fun dot (a, b) =
  let fun loop (i, sum) = if i = Array.length a then sum else loop (i + 1, sum + Array.sub (a, i) * Array.sub (b, i))
  in loop (0, 0) end

(*@noalloc*) (*@owner the "numeric" part, é *)
fun total scale xs = foldl (fn (x, sum) => sum + scale * x) 0 xs

val (*@noalloc*) split = fn n => (n div 10, n mod 10)

(*@noalloc*) fun even 0 = true | even n = odd (n - 1)
(*@noalloc*) and odd 0 = false | odd n = even (n - 1)

(*@noalloc*) fun bucket x = Real.floor (x / 0.5)

infix 5 ++
(*@inline*) fun x ++ y = x @ y
(*@noinline*) val rec count = fn [] => 0 | _ :: rest => 1 + count rest
(*@noinline*) val swap = fn (x, y) => (y, x)

(*@hot*) val alias = count
(*@hot*) val answer = 42
(*@hot*) val empty = []
(*@hot*) val (first, second) = swap ("b", "a")

(*@author someone *) (*@*) (*@+ no attribute *) (*@inline?*)
structure Show = struct fun line n = print (Int.toString n ^ "\n") end

val squares = Array.tabulate (4, fn i => i * i)
val () = app Show.line [dot (squares, squares), total 2 [1, 2, 3], total 3 [4], #1 (split answer), #2 (split 57)]
val () = Show.line (alias ([1] ++ [2] ++ empty) + count (empty ++ ["x"]))
val () = print (first ^ second ^ Bool.toString (even answer) ^ "\n")
val () = app (fn x => Show.line (bucket x) handle e => print (exnName e ^ "\n")) [~1.2, 1E18, 1E19, 0.0 / 0.0]
