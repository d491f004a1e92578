(* Searches of a character array that end early. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val a = CharArray.array (4000, #".")
    val total = ref 0
  in
    for (0, 1800000) (fn r =>
      (CharArray.update (a, r mod 4000, #"x");
       case CharArray.findi (fn (_, c) => c <> #".") a of SOME (i, _) => total := !total mod 1000003 + i | NONE => ();
       CharArray.update (a, r mod 4000, #".")));
    show (!total)
  end

val () = main ()
