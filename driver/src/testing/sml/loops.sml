(* The compiler cannot know this. *)
val zero = length (CommandLine.arguments ())
fun start heading = print (heading ^ "\n")

fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
exception Found of int

(* Every number goes to and from 64 bits, so that one source and one hash serve all types. *)
fun mix (hash : Word64.word, more) = Word64.xorb (hash * 0wx100000001B3 + 0w7, more)
fun noise (seed, i) =
  let val x = mix (Word64.fromInt seed, Word64.fromInt i) * 0wx9E3779B97F4A7C15
  in Word64.xorb (x, Word64.>> (x, 0w29)) end

(* Mostly numbers of so many bits, which may be negative. Now and then, one near a power of two. *)
fun sample (seed, bits, rarity) i =
  let val x = noise (seed, i) in
    if x mod rarity = 0w0
    then Word64.<< (0w1, Word.fromLarge (Word64.<< (0w8, Word.fromLarge (x div 0w64 mod 0w4)) - 0w1)) - x div 0w256 mod 0w3
    else if seed mod 2 = 0 then Word64.~>> (x, 0w64 - bits) else Word64.>> (x, 0w64 - bits)
  end
fun signed bits x = Word64.toIntX (Word64.~>> (Word64.<< (x, 0w64 - bits), 0w64 - bits))
fun toReal x =
  case Word64.toInt (x mod 0w61) of
    7 => ~0.0 | 11 => 0.0 / 0.0 | 13 => Real.negInf | _ => real (Word64.toIntX x) * 0.375
fun ofReal x = if Real.isNan x then 0w4 else MLton.Real64.castToWord x

fun seeAll hash values = print (Word64.toString (Array.foldl (fn (x, sum) => mix (sum, hash x)) 0w9 values) ^ "\n")
fun see hash value = print (Word64.toString (hash value) ^ "\n")
fun attempt f = f () handle Found i => print (Int.toString i ^ "\n") | exn => print (exnName exn ^ "\n")
