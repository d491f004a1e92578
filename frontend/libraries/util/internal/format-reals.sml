(* The digits of `%e`, `%f` and `%g`. They are the shortest that identify the real, rounded half up,
   so 2.5 becomes 3 and 2.675 becomes 2.68, as in the SML/NJ library. *)

structure FormatReals =
struct
  (* The number 0.DIGITS times ten to the power `point`. *)
  type decimal = {digits : int list, point : int}

  fun round ({digits, point} : decimal, count) =
    let
      fun carry [] = {digits = [1], point = point + 1}
        | carry (9 :: higher) = carry higher
        | carry (digit :: higher) = {digits = rev (digit + 1 :: higher), point = point}
    in
      if count >= length digits then {digits = digits, point = point}
      else if count < 0 then {digits = [], point = point}
      else if List.nth (digits, count) >= 5 then carry (rev (List.take (digits, count)))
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
  fun magnitude {letter, precision, keepsPoint, minus, digits, exp} =
    let
      val exact = {digits = digits, point = if null digits then 1 else exp}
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
        #"f" => fixed (round (exact, #point exact + precision), precision)
      | #"e" => scientific (round (exact, precision + 1), precision)
      | _ =>
          let
            val count = Int.max (1, precision)
            val number as {point, ...} = round (exact, count)
          in
            if point < ~3 orelse point > count then scientific (number, count - 1)
            else fixed (number, count - point)
          end
    end
end
