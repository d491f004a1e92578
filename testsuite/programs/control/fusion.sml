(* A continuation returns into the middle of a chain, which must not change what it gave before. *)

val again : int MLton.Cont.t option ref = ref NONE
fun mark x = if x = 1 then MLton.Cont.callcc (fn k => (again := SOME k; x)) else x
fun repeat () = case !again of SOME k => (again := NONE; MLton.Cont.throw (k, 7)) | NONE => ()
fun show xs = print (String.concatWith " " (map Int.toString xs) ^ "\n")

val () =
  let
    val results = ref []
    val v = Vector.map mark (Vector.tabulate (3, fn i => i))
  in
    results := v :: !results;
    repeat ();
    app (show o Vector.foldr op:: []) (!results)
  end

(* The refs were all made before the first call of `mark`, so both passes count in the same ones. *)
val () =
  let val cells = map (fn (i, cell) => (mark i; cell)) (List.tabulate (3, fn i => (i, ref 0)))
  in app (fn cell => cell := !cell + 1) cells; repeat (); show (map ! cells)
  end
