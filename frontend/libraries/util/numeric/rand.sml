signature RAND =
sig
  type rand = word

  val randMin : rand
  val randMax : rand
  val random : rand -> rand
  val mkRandom : rand -> unit -> rand
  val norm : rand -> real
  val range : int * int -> rand -> int
end

(* Park and Miller's "minimal standard" generator, with their multiplier of 1993. *)
structure Rand : RAND =
struct
  type rand = word

  val modulus : Word64.word = 0wx7FFFFFFF
  val randMin = 0w1
  val randMax = Word.fromLarge (modulus - 0w1)

  fun random seed =
    let val seed = Word.max (randMin, Word.min (seed, randMax))
    in Word.fromLarge (0w48271 * Word.toLarge seed mod modulus) end

  fun mkRandom seed = let val state = ref seed in fn () => (state := random (!state); !state) end
  fun norm rand = real (Word.toInt rand) / real (Word64.toInt modulus)

  fun range (low, high) =
    if high < low then LibBase.failure {module = "Rand", func = "range", msg = "hi < lo"}
    else Ranges.within (low, high) o Word.toLarge
end
