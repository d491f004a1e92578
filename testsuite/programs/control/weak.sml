structure W = MLton.Weak
structure F = MLton.Finalizable
fun say text = print (text ^ "\n")

val sizes = [1, 2, 100000, 200000]
val strong = Array.fromList (map (fn n => SOME (Array.array (n, n))) sizes)
val weak = Array.foldr (fn (array, rest) => W.new (valOf array) :: rest) [] strong
fun report () =
  ( MLton.GC.collect ()
  ; say (String.concatWith " " (map (fn w => case W.get w of SOME a => Int.toString (Array.sub (a, 0)) | NONE => "-") weak))
  )
val () = (report (); Array.update (strong, 1, NONE); Array.update (strong, 2, NONE); report ())
val () = (Array.modify (fn _ => NONE) strong; report ())
val () = say (Bool.toString (isSome (W.get (W.new 1.5))))

fun named name = let val f = F.new name in F.addFinalizer (f, fn name => say ("finalized " ^ name)); f end
val holder = Array.tabulate (3, fn i => SOME (named (Int.toString i)))
fun at i = valOf (Array.sub (holder, i))
fun drop i = (Array.update (holder, i, NONE); MLton.GC.collect (); say ("dropped " ^ Int.toString i))

val () = F.withValue (at 0, fn name => (drop 0; say ("using " ^ name)))
val () = MLton.GC.collect ()
val () = (F.finalizeBefore (at 2, at 1); drop 1; Array.update (holder, 2, NONE))
