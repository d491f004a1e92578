(* Finds primes by sieving blocks of one shared array, and packs them by a scan. *)

val block = 200000

(* The numbers below `count` that pass the test. *)
fun select (count, test) =
  let
    val blocks = (count + block - 1) div block
    fun fold f start b =
      let
        val high = Int.min (count, (b + 1) * block)
        fun loop (i, sum) = if i = high then sum else loop (i + 1, if test i then f (i, sum) else sum)
      in
        loop (b * block, start)
      end
    val starts = Array.array (blocks + 1, 0)
    val () = ForkJoin.parfor 1 (0, blocks) (fn b => Array.update (starts, b + 1, fold (fn (_, n) => n + 1) 0 b))
    val () = Array.modifyi (fn (0, n) => n | (b, n) => n + Array.sub (starts, b - 1)) starts
    val chosen = ForkJoin.alloc (Array.sub (starts, blocks))
    fun put (i, place) = (Array.update (chosen, place, i); place + 1)
  in
    ForkJoin.parfor 1 (0, blocks) (fn b => ignore (fold put (Array.sub (starts, b)) b));
    chosen
  end

fun primesBelow count =
  if count <= 2 then Array.fromList []
  else
    let
      val factors = primesBelow (floor (Math.sqrt (real count)) + 1)
      val marks : Word8.word array = ForkJoin.alloc count
      fun sieve b =
        let
          val (low, high) = (b * block, Int.min (count, (b + 1) * block))
          fun mark (i, step, value) = if i < high then (Array.update (marks, i, value); mark (i + step, step, value)) else ()
        in
          mark (low, 1, 0w1);
          Array.app (fn p => mark (p * Int.max (p, (low + p - 1) div p), p, 0w0)) factors
        end
    in
      ForkJoin.parfor 1 (0, (count + block - 1) div block) sieve;
      select (count, fn i => i >= 2 andalso Array.sub (marks, i) = 0w1)
    end

val primes = primesBelow 80000000
val () = print (Int.toString (Array.length primes) ^ " " ^ Int.toString (Array.sub (primes, Array.length primes - 1)) ^ "\n")
