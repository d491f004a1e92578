(* test: runtime procs 2 force-steals *)
(* A task rounds as the code that forked it does, whichever worker runs it. *)
val three = real (3 + length (CommandLine.arguments ()))
fun thirds () = ForkJoin.reducem op@ [] (0, 20) (fn _ => [1.0 / three])
val () = IEEEReal.setRoundingMode IEEEReal.TO_POSINF
val above = thirds ()
val () = IEEEReal.setRoundingMode IEEEReal.TO_NEGINF
val below = thirds ()
val () = print (Bool.toString (ListPair.allEq op> (above, below)) ^ "\n")
