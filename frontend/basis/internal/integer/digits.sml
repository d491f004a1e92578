(* Integers and words as text. Every fixed width goes through these 64-bit functions. *)

structure Digits =
struct
  local
    val toWord = _prim "identity" : int64 -> word64
    val fromWord = _prim "identity" : word64 -> int64
    val shiftRight = _prim "shr" : word64 * int64 -> word64
    val andb = _prim "and" : word64 * word64 -> word64

    fun digit value = RawVector.get ("0123456789ABCDEF", fromWord value)

    (* Room for `count` digits. The first character is a sign if the digits do not overwrite it. *)
    fun allocate (negative, count) =
      let val text = RawArray.allocate (if negative then Index.+ (count, 1) else count)
      in RawArray.set (text, 0, #"~"); text
      end

    fun decimal (negative, magnitude : word64) =
      let
        fun count (n, limit) =
          if magnitude < limit orelse n = 20 then n else count (Index.+ (n, 1), limit * 0w10)
        val text = allocate (negative, count (1, 0w10))
        fun fill (i, rest) =
          let val higher = rest div 0w10
          in
            RawArray.set (text, i, digit (rest - higher * 0w10));
            if higher = 0w0 then RawArray.freeze text else fill (Index.- (i, 1), higher)
          end
      in
        fill (Index.- (RawArray.length text, 1), magnitude)
      end

    (* For a radix whose digits have `bits` bits, which `mask` selects. *)
    fun binary (negative, magnitude, bits, mask) =
      let
        fun count (n, rest) =
          if rest = 0w0 then n else count (Index.+ (n, 1), shiftRight (rest, bits))
        val text = allocate (negative, count (1, shiftRight (magnitude, bits)))
        fun fill (i, rest) =
          let val higher = shiftRight (rest, bits)
          in
            RawArray.set (text, i, digit (andb (rest, mask)));
            if higher = 0w0 then RawArray.freeze text else fill (Index.- (i, 1), higher)
          end
      in
        fill (Index.- (RawArray.length text, 1), magnitude)
      end

    fun format (StringCvt.BIN, negative, magnitude) = binary (negative, magnitude, 1, 0w1)
      | format (StringCvt.OCT, negative, magnitude) = binary (negative, magnitude, 3, 0w7)
      | format (StringCvt.DEC, negative, magnitude) = decimal (negative, magnitude)
      | format (StringCvt.HEX, negative, magnitude) = binary (negative, magnitude, 4, 0w15)

    fun magnitude n = if n < 0 then 0w0 - toWord n else toWord n
  in
    fun signedDecimal n : string = decimal (n < 0, magnitude n)
    fun hexadecimal w : string = binary (false, w, 4, 0w15)
    fun signed (radix, n) : string = format (radix, n < 0, magnitude n)
    fun unsigned (radix, w) : string = format (radix, false, w)

    (* Accumulates below zero, where there is room for the least integer. *)
    fun scanSigned radix read source =
      let
        val base = Scan.base radix
        val (negative, source) = Scan.integerPrefix base read source
      in
        case Scan.foldDigits (base, fn (n, value) => n * base - value, 0) read source of
          SOME (n, rest) => SOME (if negative then n else ~n, rest)
        | NONE => NONE
      end

    (* Raises `Overflow` beyond `maximum`. *)
    fun scanUnsigned (radix, maximum : word64) read source =
      let
        val base = Scan.base radix
        val prefixes = if base = 16 then ["0wx", "0wX", "0x", "0X"] else ["0w"]
        val limit = maximum div toWord base
        fun step (w, value) =
          if w > limit orelse toWord value > maximum - w * toWord base then raise Overflow
          else w * toWord base + toWord value
        val source = Scan.skipPrefix (base, prefixes) read (StringCvt.skipWS read source)
      in
        Scan.foldDigits (base, step, 0w0) read source
      end
  end
end
