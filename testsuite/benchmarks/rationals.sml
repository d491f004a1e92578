(* Bernoulli numbers as exact fractions, and digits of e by binary splitting: big integers. *)
fun gcd (a, b) : IntInf.int = if b = 0 then IntInf.abs a else gcd (b, IntInf.rem (a, b))

fun reduce (top, bottom) =
  let val common = gcd (top, bottom)
  in (IntInf.quot (top, common), IntInf.quot (bottom, common))
  end

(* The triangle of Akiyama and Tanigawa. *)
fun bernoulli n =
  let
    fun shorten (k, (a, b) :: (rest as (c, d) :: _)) =
          reduce (k * (a * d - c * b), b * d) :: shorten (k + 1, rest)
      | shorten _ = []
    fun apex [only] = only
      | apex row = apex (shorten (1, row))
  in
    apex (List.tabulate (n + 1, fn i => (1, IntInf.fromInt (i + 1))))
  end

(* The sum of low! / k! for k from low + 1 to high. *)
fun series (low, high) : IntInf.int * IntInf.int =
  if high = low + 1 then (1, IntInf.fromInt high)
  else
    let
      val middle = (low + high) div 2
      val ((p, q), (r, s)) = (series (low, middle), series (middle, high))
    in
      (p * s + r, q * s)
    end

fun main n =
  let
    val (top, bottom) = bernoulli n
    val (p, q) = series (0, 25 * n)
    val digits = IntInf.toString (IntInf.pow (10, 75 * n) * (p + q) div q)
  in
    print (IntInf.toString (top mod 1000000007) ^ " " ^ IntInf.toString bottom ^ "\n");
    print (String.extract (digits, size digits - 40, NONE) ^ "\n")
  end

val () = main 300
