(* A vector of records whose fields are refs. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

type particle = {x : real ref, y : real ref, dx : real ref, dy : real ref, bounces : int ref}

fun move ({x, y, dx, dy, bounces} : particle) =
  (x := !x + !dx;
   y := !y + !dy;
   if !x < 0.0 orelse !x > 1000.0 then (dx := ~ (!dx); bounces := !bounces + 1) else ();
   if !y < 0.0 orelse !y > 1000.0 then (dy := ~ (!dy); bounces := !bounces + 1) else ())

fun main () =
  let
    val all = Vector.tabulate (20000, fn i =>
      {x = ref (real (i mod 1000)), y = ref (real (i mod 777)), dx = ref (real (i mod 5) * 0.25),
       dy = ref (real (i mod 3) * 0.5), bounces = ref 0})
  in
    for (0, 5000) (fn _ => Vector.app move all);
    show (Vector.foldl (fn (p, sum) => sum + !(#bounces p)) 0 all)
  end

val () = main ()
