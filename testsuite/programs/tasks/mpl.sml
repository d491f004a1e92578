(* test: whole *)
(* test: native *)
(* test: no-stress *)
val () = let val out = TextIO.openOut "data" in TextIO.output (out, "abcdef"); TextIO.closeOut out end
val file = MPL.File.openFile "data"
val letters = ForkJoin.alloc (MPL.File.size file)
val () = ForkJoin.parfor 1 (0, 3) (fn i => MPL.File.readChars file (2 * i) (ArraySlice.slice (letters, 2 * i, SOME 2)))
val () = print (Array.vector letters ^ " " ^ Word8.toString (MPL.File.readWord8 file 1) ^ "\n")
val () = print ((MPL.File.readChar file 6; "none\n") handle Subscript => "Subscript\n")
val () = print ((MPL.File.closeFile file; MPL.File.size file; "none\n") handle MPL.File.Closed => "Closed\n")

val earlier = MPL.GC.numCCs ()
val () = MLton.GC.collect ()
val () = print (IntInf.toString (MPL.GC.numCCs () - earlier) ^ "\n")
