(* A partial application keeps the fields that it has taken, and not their record, even where a later
   call is fused. *)
val n = length (CommandLine.arguments ())
fun scale (k, _ : int array) = fn xs => map (fn x => x + k) xs
(*@noinline*) fun make p = let val w = scale p in fn xs => foldl op+ 0 (w xs) end
val cell = ref (fn (_ : int list) => 0)
val ps = ref [(n, Array.array (1000, n))]
val weak = MLton.Weak.new (#2 (hd (!ps)))
val () = cell := make (hd (!ps))
val () = ps := []
val () = MLton.GC.collect ()
val () = print (case MLton.Weak.get weak of NONE => "freed\n" | SOME a => "ALIVE\n")
val () = print (Int.toString (!cell [1,2]) ^ "\n")
