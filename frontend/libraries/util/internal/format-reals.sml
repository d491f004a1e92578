(* The digits of `%e`, `%f` and `%g`. The real's exact value is rounded, with a tie going up: 2.5
   becomes 3, but 2.675, which is held as a little less, becomes 2.67. Zeros follow the shortest
   digits that identify the real. *)

structure FormatReals =
struct
  (* The number 0.DIGITS times ten to the power `point`. *)
  type decimal = {digits : int list, point : int}

  (* Whether the magnitude of `x` is less than a decimal, in exact arithmetic. *)
  fun isBelow (x, {digits, point} : decimal) =
    let
      val {man, exp} = LargeReal.toManExp (LargeReal.abs x)
      val bits = LargeReal.precision
      val binary = LargeReal.toLargeInt IEEEReal.TO_ZERO (LargeReal.fromManExp {man = man, exp = bits})
      val decimal = foldl (fn (digit, n) => 10 * n + Int.toLarge digit) 0 digits
      val (twos, tens) = (exp - bits, point - length digits)
      fun power (base, exponent) = IntInf.pow (base, Int.max (0, exponent))
    in
      binary * power (2, twos) * power (10, ~tens) < decimal * power (10, tens) * power (2, ~twos)
    end

  (* Rounds `x` to `count` digits. Its shortest digits can mislead only if they look like a tie. *)
  fun round (x, shortest as {digits, point} : decimal, count) =
    let
      fun goesUp [5] = not (isBelow (x, shortest))
        | goesUp dropped = hd dropped >= 5
      fun carry [] = {digits = [1], point = point + 1}
        | carry (9 :: higher) = carry higher
        | carry (digit :: higher) = {digits = rev (digit + 1 :: higher), point = point}
    in
      if count >= length digits then {digits = digits, point = point}
      else if count < 0 then {digits = [], point = point}
      else if goesUp (List.drop (digits, count)) then carry (rev (List.take (digits, count)))
      else {digits = List.take (digits, count), point = point}
    end

  (* The digits before the point, and `places` after it. *)
  fun parts ({digits, point} : decimal, places) =
    let
      val digits = Vector.fromList digits
      fun digit i =
        if i < 0 orelse i >= Vector.length digits then #"0"
        else chr (ord #"0" + Vector.sub (digits, i))
    in
      ( if point > 0 then CharVector.tabulate (point, digit) else "0"
      , CharVector.tabulate (places, fn i => digit (point + i)) )
    end

  val withoutZeros = Substring.string o Substring.dropr (fn c => c = #"0") o Substring.full

  (* `keepsPoint` is the flag `#`, and `minus` the sign of a negative exponent. *)
  fun magnitude {letter, precision, keepsPoint, minus, value, digits, exp} =
    let
      val shortest = {digits = digits, point = if null digits then 1 else exp}
      val dropsZeros = Char.toLower letter = #"g" andalso not keepsPoint

      fun fixed (number, places) =
        let
          val (whole, fraction) = parts (number, places)
          val fraction = if dropsZeros then withoutZeros fraction else fraction
        in
          if fraction = "" andalso not keepsPoint then whole else whole ^ "." ^ fraction
        end

      fun scientific ({digits, point} : decimal, places) =
        concat
          [ fixed ({digits = digits, point = 1}, places)
          , if Char.isUpper letter then "E" else "e"
          , if point < 1 then minus else ""
          , StringCvt.padLeft #"0" 2 (Int.toString (abs (point - 1))) ]
    in
      case Char.toLower letter of
        #"f" => fixed (round (value, shortest, #point shortest + precision), precision)
      | #"e" => scientific (round (value, shortest, precision + 1), precision)
      | _ =>
          let
            val count = Int.max (1, precision)
            val number as {point, ...} = round (value, shortest, count)
          in
            if point < ~3 orelse point > count then scientific (number, count - 1)
            else fixed (number, count - point)
          end
    end
end
