(* A handler that names an exception has the very one that was raised. *)
exception Holder of int ref
val original = Holder (ref (length (CommandLine.arguments ())))
fun say truth = print (Bool.toString truth ^ "\n")
(*@noinline*) fun watch value = MLton.Weak.new value
(*@noinline*) fun fail () = if length (CommandLine.arguments ()) < 5 then raise original else watch Div
val weak = fail () handle e =>
  (say (MLton.eq (e, original)); say (MLton.size [e] = MLton.size [original]); watch e)
val () = MLton.GC.collect ()
val () = say (case MLton.Weak.get weak of SOME e => MLton.eq (e, original) | NONE => false)
