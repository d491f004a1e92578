(* test: runtime procs 4 force-steals *)
(* Races may give any value that was written, and never a slice with another's bounds. *)
val (short, long) = (Array.array (1, 1), Array.array (50, 1))
val slice = ref (ArraySlice.full short)
val texts = Array.array (8, (0, ""))
val strays = ref 0

fun step i =
  ( slice := ArraySlice.full (if i mod 2 = 0 then short else long)
  ; Array.update (texts, i mod 8, (i mod 5, CharVector.tabulate (i mod 5, fn _ => #"x")))
  ; ArraySlice.copy {src = ArraySlice.slice (texts, i mod 4, SOME 4), dst = texts, di = i mod 3}
  ; case (ArraySlice.foldl op+ 0 (!slice), Array.all (fn (n, text) => n = size text) texts) of
      (1, true) => ()
    | (50, true) => ()
    | _ => strays := 1
  )
val () = ForkJoin.parfor 50 (0, 1000) step
val () = print (Int.toString (!strays) ^ "\n")

(* A store under a condition leaves the other elements to the task that owns them. *)
val cells = Array.array (4096, 0)
val owners = Array.tabulate (4096, fn i => i mod 2)
fun paint (owner, colour) =
  Array.appi (fn (i, own) => if own = owner then Array.update (cells, i, colour) else ()) owners
fun round colour =
  ( ForkJoin.par (fn () => paint (0, colour), fn () => paint (1, colour))
  ; Array.all (fn cell => cell = colour) cells
  )
val () = print (Bool.toString (List.all round (List.tabulate (20, fn i => i + 1))) ^ "\n")
