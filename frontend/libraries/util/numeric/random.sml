signature RANDOM =
sig
  type rand

  val rand : int * int -> rand
  val fromList : NativeWord.word list -> rand
  val toBytes : rand -> Word8Vector.vector
  val fromBytes : Word8Vector.vector -> rand
  val toString : rand -> string
  val fromString : string -> rand

  val randNativeWord : rand -> NativeWord.word
  val randNativeInt : rand -> NativeInt.int
  val randWord : rand -> word
  val randInt : rand -> int
  val randNat : rand -> int
  val randReal : rand -> real
  val randRange : int * int -> rand -> int
end

(* MT19937-64, the Mersenne Twister of Nishimura and Matsumoto. *)
structure Random :> RANDOM =
struct
  infix 5 << >>
  infix 4 xorb andb orb
  val (op <<, op >>) = (Word64.<<, Word64.>>)
  val (op xorb, op andb, op orb) = (Word64.xorb, Word64.andb, Word64.orb)

  (* `used` of the state's words have been drawn. *)
  datatype rand = Rand of {state : Word64Array.array, used : int ref}

  val degree = 312
  val middle = 156

  fun fail (func, msg) = LibBase.failure {module = "Random", func = func, msg = msg}

  fun fromList seeds =
    let
      val state = Word64Array.array (degree, 0w19650218)
      fun at i = Word64Array.sub (state, i)
      fun put (i, word) = Word64Array.update (state, i, word)
      fun spread (i, multiplier) = (at (i - 1) xorb at (i - 1) >> 0w62) * multiplier
      val seeds = Vector.fromList seeds

      (* Replaces `count` words from the one at `i` on, going round, and says where it stopped. *)
      fun stir (i, step, count, f) =
        if i = degree then (put (0, at (degree - 1)); stir (1, step, count, f))
        else if step = count then i
        else (put (i, f (i, step)); stir (i + 1, step + 1, count, f))

      fun start (0, first) = first
        | start (i, _) = spread (i, 0w6364136223846793005) + Word64.fromInt i

      fun seed step =
        if Vector.length seeds = 0 then 0w0
        else
          let val j = step mod Vector.length seeds in Vector.sub (seeds, j) + Word64.fromInt j end

      val () = Word64Array.modifyi start state
      val next =
        stir (1, 0, Int.max (degree, Vector.length seeds), fn (i, step) =>
          (at i xorb spread (i, 0w3935559000370003845)) + seed step)
      val _ =
        stir (next, 0, degree - 1, fn (i, _) =>
          (at i xorb spread (i, 0w2862933555777941757)) - Word64.fromInt i)
    in
      put (0, 0w1 << 0w63); Rand {state = state, used = ref degree}
    end

  fun rand (a, b) = fromList [Word64.fromInt a, Word64.fromInt b]

  (*@noinline*)
  fun twist state =
    let
      fun at i = Word64Array.sub (state, if i < degree then i else i - degree)
      fun next (i, word) =
        let val x = (word andb 0wxFFFFFFFF80000000) orb (at (i + 1) andb 0wx7FFFFFFF)
        in at (i + middle) xorb x >> 0w1 xorb (x andb 0w1) * 0wxB5026F5AA96619E9 end
    in
      Word64Array.modifyi next state
    end

  fun randNativeWord (Rand {state, used}) =
    let
      val () = if !used = degree then (twist state; used := 0) else ()
      val x = Word64Array.sub (state, !used)
      val x = x xorb (x >> 0w29 andb 0wx5555555555555555)
      val x = x xorb (x << 0w17 andb 0wx71D67FFFEDA60000)
      val x = x xorb (x << 0w37 andb 0wxFFF7EEE000000000)
    in
      used := !used + 1; x xorb x >> 0w43
    end

  (* SML/NJ's `int` and `word` have 63 bits, and no more are drawn here. *)
  val spareBits = Word.fromInt (Int.max (1, 64 - getOpt (Int.precision, 64)))

  fun randNativeInt rand = Int64.fromLarge (Word64.toLargeInt (randNativeWord rand >> 0w1))
  fun randWord rand = Word.fromLarge (randNativeWord rand >> 0w1)
  fun randInt rand = Word64.toIntX (Word64.~>> (randNativeWord rand, spareBits))
  fun randNat rand = Word64.toInt (randNativeWord rand >> spareBits + 0w1)

  (* The bits are converted in two parts, each of which fits any `int`. *)
  fun randReal rand =
    let
      fun toReal bits =
        real (Word64.toIntX (bits >> 0w30)) * 1073741824.0
        + real (Word64.toIntX (bits andb 0wx3FFFFFFF))
      val precision = Word.fromInt Real.precision
    in
      toReal (randNativeWord rand >> 0w64 - precision) / toReal (0w1 << precision)
    end

  fun randRange (low, high) =
    if high < low then fail ("randRange", "hi < lo") else Ranges.within (low, high) o randNativeWord

  (* The bytes are a tag, then `used` in two bytes, and then the state, all little-endian. *)
  val tag = "MT64"
  val headerSize = 6

  fun toBytes (Rand {state, used}) =
    let
      fun bytes (count, word) =
        Word8Vector.tabulate (count, fn i => Word8.fromLarge (word >> Word.fromInt (8 * i)))
      val words = Word64Array.foldr (fn (word, rest) => bytes (8, word) :: rest) [] state
    in
      Word8Vector.concat (Byte.stringToBytes tag :: bytes (2, Word64.fromInt (!used)) :: words)
    end

  fun fromBytes bytes =
    let
      fun number (start, count) =
        Word8VectorSlice.foldr (fn (byte, high) => high << 0w8 orb Word8.toLarge byte) 0w0
          (Word8VectorSlice.slice (bytes, start, SOME count))
      fun used () = Word64.toInt (number (size tag, 2))
    in
      if Word8Vector.length bytes = headerSize + 8 * degree
         andalso String.isPrefix tag (Byte.bytesToString bytes)
         andalso used () <= degree
      then
        Rand
          { state = Word64Array.tabulate (degree, fn i => number (headerSize + 8 * i, 8))
          , used = ref (used ()) }
      else fail ("fromBytes", "not the state of a generator")
    end

  fun toString rand = Base64.encode (toBytes rand)

  fun fromString text =
    fromBytes (Base64.decode text)
    handle Base64.Incomplete => fail ("fromString", "not Base64")
         | Base64.Invalid _ => fail ("fromString", "not Base64")
end
