(* test: native *) (* test: whole *)
(* A top-level function is static data, and a weak pointer to it must not outlive what it reads. *)
val count = length (CommandLine.arguments ()) + 100
val numbers = List.tabulate (count, fn i => i)
val doubles = List.tabulate (count, fn i => 2 * i)
fun dropped () = foldl op+ 0 numbers
fun kept () = foldl op+ 0 doubles
val pointers = map MLton.Weak.new [dropped, kept]
val strong = Array.fromList [kept, fn () => 0]
val () = MLton.GC.collect ()
fun show pointer = case MLton.Weak.get pointer of NONE => "gone" | SOME sum => Int.toString (sum ())
val () = app (fn pointer => print (show pointer ^ "\n")) pointers
val () = Array.app (fn sum => print (Int.toString (sum ()) ^ "\n")) strong
