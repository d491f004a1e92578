(* The sieve of Eratosthenes: a fill, stores with a stride, and a count. *)
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
fun show n = print (Int.toString n ^ "\n")

fun main () =
  let
    val n = 30000
    val isPrime = Array.array (n, true)
    fun strike (j, p) = if j < n then (Array.update (isPrime, j, false); strike (j + p, p)) else ()
    fun count limit =
      (Array.modify (fn _ => true) isPrime;
       for (2, limit) (fn p => if Array.sub (isPrime, p) then strike (p * p, p) else ());
       Array.foldl (fn (true, k) => k + 1 | (false, k) => k) 0 isPrime)
    val total = ref 0
  in
    for (0, 10000) (fn r => total := !total + count (100 + r mod 74));
    show (!total)
  end

val () = main ()
