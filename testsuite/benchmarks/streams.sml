(* Primes from a sieve of memoised lazy streams: old cells that come to point to young ones. *)
datatype 'a stream = Cons of 'a * 'a state ref
and 'a state = Delayed of unit -> 'a stream | Forced of 'a stream

fun cons (first, rest) = Cons (first, ref (Delayed rest))
fun first (Cons (x, _)) = x
fun rest (Cons (_, ref (Forced stream))) = stream
  | rest (Cons (_, cell as ref (Delayed make))) = let val stream = make () in cell := Forced stream; stream end

fun from (n, step) = cons (n, fn () => from (n + step, step))

fun without (xs, ys) =
  case Int.compare (first xs, first ys) of
    LESS => cons (first xs, fn () => without (rest xs, ys))
  | EQUAL => without (rest xs, rest ys)
  | GREATER => without (xs, rest ys)

(* A prime's multiples are struck out only once the candidates reach its square. *)
fun primes () =
  let
    fun sieve (candidates, divisors) =
      let val p = first divisors
      in
        if first candidates < p * p then cons (first candidates, fn () => sieve (rest candidates, divisors))
        else sieve (without (candidates, from (p * p, 2 * p)), rest divisors)
      end
  in
    cons (3, fn () => sieve (from (5, 2), primes ()))
  end

fun drop (stream, 0) = stream
  | drop (stream, n) = drop (rest stream, n - 1)

fun main n = print (Int.toString (first (drop (primes (), n))) ^ "\n")

val () = main 120000
