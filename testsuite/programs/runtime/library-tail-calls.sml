(* test: native *) (* test: no-stress *) (* test: runtime max-stack 1m *)
(* A loop may go through a tail call of the library, although others of those keep their frames. *)
val rounds = 1000000 + length (CommandLine.arguments ())
(*@noinline*) fun composed n = if n = 0 then "o" else (composed o (fn n => n - 1)) n
(*@noinline*) fun partly n = if n = 0 then SOME "mapPartial" else Option.mapPartial partly (SOME (n - 1))
(*@noinline*) fun joined n = if n = 0 then SOME "composePartial" else Option.composePartial (joined, SOME) (n - 1)
(*@noinline*) fun applied n = if n = 0 then print "app\n" else Option.app applied (SOME (n - 1))
(*@noinline*) fun checked n = if n = 0 then "valOf" else valOf (SOME checked) (n - 1)
val () = app (fn name => print (name ^ "\n")) [composed rounds, valOf (partly rounds), valOf (joined rounds), checked rounds]
val () = applied rounds
