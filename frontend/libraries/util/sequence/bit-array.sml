signature BIT_ARRAY =
sig
  include MONO_ARRAY where type elem = bool

  val bits : int * int list -> array
  val getBits : array -> int list
  val fromString : string -> array option
  val toString : array -> string

  val isZero : array -> bool
  val eqBits : array * array -> bool
  val equal : array * array -> bool

  val extend0 : array * int -> array
  val extend1 : array * int -> array
  val andb : array * array * int -> array
  val orb : array * array * int -> array
  val xorb : array * array * int -> array
  val notb : array -> array
  val << : array * word -> array
  val >> : array * word -> array
  val lshift : array * int -> array
  val rshift : array * int -> array

  val setBit : array * int -> unit
  val clrBit : array * int -> unit
  val union : array -> array -> unit
  val intersection : array -> array -> unit
  val complement : array -> unit
end

structure BitArray :> BIT_ARRAY =
struct
  structure Words = Word64Array

  type elem = bool

  (* Bit i is bit i mod 64 of word i div 64. The bits beyond the length are zero. *)
  datatype array = Bits of int * Words.array
  type vector = array

  val maxLen = Array.maxLen

  fun length (Bits (count, _)) = count
  fun offset i = Word.andb (Word.fromInt i, 0w63)
  fun mask i = Word64.<< (0w1, offset i)

  fun word (Bits (_, words), n) =
    if n >= 0 andalso n < Words.length words then Words.sub (words, n) else 0w0

  fun modifyWords f (Bits (count, words)) =
    let fun trimmed (n, w) = if n < count div 64 then w else Word64.andb (w, mask count - 0w1)
    in Words.modifyi (fn (n, w) => trimmed (n, f (n, w))) words end

  fun fromWords (count, f) =
    if count < 0 orelse count > maxLen then raise Size
    else
      let val bits = Bits (count, Words.array ((count - 1) div 64 + 1, 0w0))
      in modifyWords (f o #1) bits; bits end

  fun wordIndex (bits, i) =
    if i < 0 orelse i >= length bits then raise Subscript else Int.quot (i, 64)

  fun sub (bits as Bits (_, words), i) =
    Word64.andb (Words.sub (words, wordIndex (bits, i)), mask i) <> 0w0

  fun update (bits as Bits (_, words), i, bit) =
    let
      val n = wordIndex (bits, i)
      val others = Word64.andb (Words.sub (words, n), Word64.notb (mask i))
    in
      Words.update (words, n, if bit then Word64.orb (others, mask i) else others)
    end

  fun setBit (bits, i) = update (bits, i, true)
  fun clrBit (bits, i) = update (bits, i, false)

  fun foldli f seed bits =
    let
      fun from (i, result) =
        if i < length bits then from (i + 1, f (i, sub (bits, i), result)) else result
    in
      from (0, seed)
    end

  fun foldri f seed bits =
    let fun from (i, result) = if i >= 0 then from (i - 1, f (i, sub (bits, i), result)) else result
    in from (length bits - 1, seed) end

  fun findi test bits =
    let
      fun from i =
        if i = length bits then NONE
        else
          let val entry = (i, sub (bits, i)) in if test entry then SOME entry else from (i + 1) end
    in
      from 0
    end

  fun foldl f = foldli (fn (_, bit, result) => f (bit, result))
  fun foldr f = foldri (fn (_, bit, result) => f (bit, result))
  fun appi f = foldli (fn (i, bit, ()) => f (i, bit)) ()
  fun app f = appi (f o #2)
  fun modifyi f bits = appi (fn (i, bit) => update (bits, i, f (i, bit))) bits
  fun modify f = modifyi (f o #2)
  fun find test = Option.map #2 o findi (test o #2)
  fun exists test = isSome o find test
  fun all test = not o exists (not o test)
  fun collate compare (one, other) = List.collate compare (foldr op :: [] one, foldr op :: [] other)

  fun array (count, bit) = fromWords (count, fn _ => if bit then Word64.notb 0w0 else 0w0)
  fun tabulate (count, f) = let val bits = array (count, false) in modifyi (f o #1) bits; bits end

  fun fromList list =
    let val bits = array (List.length list, false)
    in ignore (List.foldl (fn (bit, i) => (update (bits, i, bit); i + 1)) 0 list); bits end

  fun bits (count, indices) =
    let val bits = array (count, false) in List.app (fn i => setBit (bits, i)) indices; bits end

  val getBits = foldri (fn (i, bit, indices) => if bit then i :: indices else indices) []

  fun copy {src, dst, di} =
    if di < 0 orelse di > length dst - length src then raise Subscript
    else appi (fn (i, bit) => update (dst, di + i, bit)) src

  val copyVec = copy

  fun extend0 (bits, count) =
    if count < 0 then raise Size
    else fromWords (Int.max (count, length bits), fn n => word (bits, n))

  fun vector bits = extend0 (bits, 0)
  fun complement bits = modifyWords (Word64.notb o #2) bits
  fun notb bits = fromWords (length bits, fn n => Word64.notb (word (bits, n)))
  fun extend1 (bits, count) = notb (extend0 (notb bits, count))

  fun combine f (one, other, count) = fromWords (count, fn n => f (word (one, n), word (other, n)))
  val andb = combine Word64.andb
  val orb = combine Word64.orb
  val xorb = combine Word64.xorb

  fun union bits other = modifyWords (fn (n, w) => Word64.orb (w, word (other, n))) bits
  fun intersection bits other = modifyWords (fn (n, w) => Word64.andb (w, word (other, n))) bits

  fun isZero (Bits (_, words)) = Words.all (fn w => w = 0w0) words
  fun eqBits (one, other) = isZero (xorb (one, other, Int.max (length one, length other)))
  fun equal (one, other) = length one = length other andalso eqBits (one, other)

  (* The bits from `start` on, where those before the first are zero. *)
  fun from (bits, start) =
    fromWords
      ( Int.max (0, length bits - start) handle Overflow => raise Size
      , fn n =>
          Word64.orb
            ( Word64.>> (word (bits, n + start div 64), offset start)
            , Word64.<< (word (bits, n + start div 64 + 1), 0w64 - offset start) ) )

  fun distance (func, count) =
    if count >= 0 then count
    else LibBase.failure {module = "BitArray", func = func, msg = "negative shift"}

  fun lshift (bits, count) = from (bits, ~ (distance ("lshift", count)))
  fun rshift (bits, count) = from (bits, distance ("rshift", count))
  fun << (bits, count) =
    if count > Word.fromInt maxLen then raise Size else lshift (bits, Word.toInt count)
  fun >> (bits, count) = rshift (bits, Word.toInt (Word.min (count, Word.fromInt (length bits))))

  (* The last hexadecimal digit has the first four bits. *)
  fun toString bits =
    let
      val last = (length bits - 1) div 4
      fun digit n = Word64.toInt (Word64.>> (word (bits, n div 16), offset (4 * n)) mod 0w16)
    in
      CharVector.tabulate (last + 1, fn i => String.sub ("0123456789abcdef", digit (last - i)))
    end

  fun fromString text =
    let
      fun digit n = valOf (Word64.fromString (String.substring (text, size text - 1 - n, 1)))
      fun bit i = Word64.andb (digit (i div 4), mask (i mod 4)) <> 0w0
    in
      if CharVector.all Char.isHexDigit text then SOME (tabulate (4 * size text, bit)) else NONE
    end
end
