(* test: rejected *)
fun first items = MLton.Cont.callcc (fn k => (List.app (fn x => MLton.Cont.throw (k, x)) items; 0))
val (a, b) = ForkJoin.par (fn () => first [1], fn () => 2)
