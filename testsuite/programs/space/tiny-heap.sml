(* test: native *) (* test: runtime fixed-heap 10k *)
fun churn (0, total) = total | churn (n, total) = churn (n - 1, total + length (List.tabulate (50, Int.toString)))
val () = print (Int.toString (churn (400, 0)) ^ "\n")
val () = MLton.GC.collect ()
