(* `IEEEReal` keeps every exponent that fits an `int`, and `Real` rounds any to infinity or zero. *)

fun show text =
  print (String.concatWith " "
    [text, IEEEReal.toString (valOf (IEEEReal.fromString text)), Real.toString (valOf (Real.fromString text))] ^ "\n")
val () = app show
  [ "7e999999998", "7e1000000000", "7e~1000000005", "7e9223372036854775806", "7e9223372036854775807"
  , "0.07e9223372036854775808", "~0.7e~9223372036854775808", "0.07e~9223372036854775808"
  , "0e99999999999999999999", "1.5e", "infinity" ]
