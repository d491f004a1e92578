signature TIME =
sig
  eqtype time
  exception Time

  val zeroTime : time
  val fromReal : real64 -> time
  val toReal : time -> real64
  val toSeconds : time -> intinf
  val toMilliseconds : time -> intinf
  val toMicroseconds : time -> intinf
  val toNanoseconds : time -> intinf
  val fromSeconds : intinf -> time
  val fromMilliseconds : intinf -> time
  val fromMicroseconds : intinf -> time
  val fromNanoseconds : intinf -> time

  val + : time * time -> time
  val - : time * time -> time
  val compare : time * time -> order
  val < : time * time -> bool
  val <= : time * time -> bool
  val > : time * time -> bool
  val >= : time * time -> bool

  val now : unit -> time
  val fmt : int -> time -> string
  val toString : time -> string
  val scan : (char, 'a) StringCvt.reader -> (time, 'a) StringCvt.reader
  val fromString : string -> time option
end

structure Time :> TIME =
struct
  (* In nanoseconds, and unbounded. *)
  type time = intinf
  exception Time

  val second : time = 1000000000
  val zeroTime : time = 0

  fun toSeconds time = IntInf.quot (time, second)
  fun toMilliseconds time = IntInf.quot (time, 1000000)
  fun toMicroseconds time = IntInf.quot (time, 1000)
  fun toNanoseconds (time : time) = time
  fun fromSeconds n = n * second
  fun fromMilliseconds (n : intinf) = n * 1000000
  fun fromMicroseconds (n : intinf) = n * 1000
  fun fromNanoseconds (n : intinf) = n

  (* The whole seconds are converted apart, because scaling them as a real would round. *)
  fun fromReal x =
    if Real64.isFinite x then
      let
        val {whole, frac} = Real64.split x
        val round = Real64.toLargeInt IEEEReal.TO_NEAREST
      in
        fromSeconds (round whole) + round (frac * 1E9)
      end
    else raise Time

  fun toReal time = Real64.fromLargeInt time / 1E9

  val now = Clocks.calendar

  (* Rounds to nearest, and ties to even. *)
  fun fmt (places : int) =
    if places < 0 then raise Size
    else
      fn time =>
        let
          val scale = IntInf.pow (10, places)
          val (floor, excess) = IntInf.divMod (abs time * scale, second)
          val up = 2 * excess > second orelse (2 * excess = second andalso floor mod 2 = 1)
          val (whole, fraction) = IntInf.divMod (if up then floor + 1 else floor, scale)
          val decimals =
            if places = 0 then []
            else [".", StringCvt.padLeft #"0" places (IntInf.toString fraction)]
        in
          RawString.concat ((if time < 0 then "~" else "") :: IntInf.toString whole :: decimals)
        end

  fun toString time = fmt 3 time

  fun scan read source =
    let
      val (negative, source) = Scan.sign read (StringCvt.skipWS read source)
      fun convert (whole, fraction) =
        let
          (* The tenth decimal rounds the ninth. *)
          val decimals = RawString.extract (StringCvt.padRight #"0" 10 fraction, 0, 10)
          val tenths = Option.valOf (IntInf.fromString (RawString.append (whole, decimals)))
          val time = (tenths + 5) div 10
        in
          if negative then ~time else time
        end
    in
      Option.map (fn (digits, rest) => (convert digits, rest)) (Scan.decimal read source)
    end

  fun fromString s = StringCvt.scanString scan s

  val op + = IntInf.+
  val op - = IntInf.-
  val compare = IntInf.compare
  val op < = IntInf.<
  val op <= = IntInf.<=
  val op > = IntInf.>
  val op >= = IntInf.>=
end
