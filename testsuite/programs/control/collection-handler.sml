(* test: native *)
(* test: no-stress *)
val count = ref 0
val () = MLton.Signal.handleGC (fn () => count := !count + 1)
val () = (MLton.GC.collect (); MLton.GC.collect (); print (Int.toString (!count) ^ " when asked\n"))

val latest = ref []
fun churn () = if !count < 5 then (latest := List.tabulate (100, fn i => i + !count); churn ()) else ()
val () = (churn (); print (Int.toString (length (!latest)) ^ " and unasked\n"))
