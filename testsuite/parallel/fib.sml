(* A fork at every call, with no cut-off: the cost of a fork that is not stolen. *)

fun fib n =
  if n < 2 then n
  else
    let val (a, b) = ForkJoin.par (fn () => fib (n - 1), fn () => fib (n - 2))
    in a + b
    end

val () = print (Int.toString (fib 41) ^ "\n")
