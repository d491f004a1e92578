(* For a word whose width is a power of two, and at least eight. *)
functor MLtonWord (Held : WORD) : MLTON_WORD =
struct
  type t = Held.word

  fun reduced count = Word.andb (count, Word.fromInt (Held.wordSize - 1))
  fun rol (w, count) = Held.orb (Held.<< (w, reduced count), Held.>> (w, reduced (~count)))
  fun ror (w, count) = Held.orb (Held.>> (w, reduced count), Held.<< (w, reduced (~count)))

  fun bswap w =
    let
      fun exchange (w, bits, mask) =
        Word64.orb
          (Word64.<< (Word64.andb (w, mask), bits), Word64.andb (Word64.>> (w, bits), mask))
      val w = exchange (Held.toLarge w, 0w8, 0wx00FF00FF00FF00FF)
      val w = exchange (w, 0w16, 0wx0000FFFF0000FFFF)
      val w = exchange (w, 0w32, 0wx00000000FFFFFFFF)
    in
      Held.fromLarge (Word64.>> (w, Word.fromInt (64 - Held.wordSize)))
    end
end

functor MLtonReal (Held : REAL) : MLTON_REAL =
struct
  type t = Held.real

  fun fromLargeWord w = Held.fromLargeInt (Word64.toLargeInt w)
  fun fromWord w = fromLargeWord (Word.toLarge w)

  fun rounded (mode, x, maximum) =
    let val n = Held.toLargeInt mode x
    in if n < 0 orelse n > maximum then raise Overflow else Word64.fromLargeInt n
    end

  fun toLargeWord mode x = rounded (mode, x, 0xFFFFFFFFFFFFFFFF)
  fun toWord mode x = Word.fromLarge (rounded (mode, x, Word.toLargeInt (Word.notb 0w0)))
end

structure MLtonIntInf : MLTON_INT_INF =
struct
  type t = intinf

  fun isSmall (n : t) = n >= ~0x4000000000000000 andalso n < 0x4000000000000000
  fun areSmall (m, n) = isSmall m andalso isSmall n

  fun gcd (m : t, 0) = abs m
    | gcd (m, n) = gcd (n, IntInf.rem (m, n))

  structure BigWord = Word64
  structure SmallInt = Int64

  (* A big number is one if it is negative and zero if not, then its limbs from the lowest. *)
  datatype rep = Big of word64 vector | Small of int64

  fun rep n =
    let
      fun limbs 0 = []
        | limbs rest = Word64.fromLargeInt rest :: limbs (IntInf.~>> (rest, 0w64))
    in
      if isSmall n then Small (Int64.fromLarge n)
      else Big (Vector.fromList ((if n < 0 then 0w1 else 0w0) :: limbs (abs n)))
    end

  fun value (Small n) = Int64.toLarge n
    | value (Big words) =
        let
          fun add (i, word, n) =
            if i > 0 then IntInf.<< (n, 0w64) + Word64.toLargeInt word
            else if word = 0w0 then n
            else ~n
        in
          Vector.foldri add 0 words
        end

  (* Each number has one representation, and any other is refused. *)
  fun fromRep given = Option.filter (fn n => rep n = given) (value given)
end
