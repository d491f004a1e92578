(* test: native *)
(* Local time, in a zone that is given by its rule and so needs no database. *)

val () = MLton.ProcEnv.setenv {name = "TZ", value = "EST5EDT,M3.2.0,M11.1.0"}

fun show seconds =
  let val date = Date.fromTimeLocal (Time.fromSeconds seconds)
  in
    print (String.concatWith " "
             [ Date.fmt "%Y-%m-%d %H:%M %Z" date, Bool.toString (valOf (Date.isDst date))
             , Bool.toString (isSome (Date.offset date)), Time.fmt 0 (Date.toTime date) ] ^ "\n")
  end

(* The last two are an hour apart, and the clocks show the same. -1 is also C's failure value. *)
val () = List.app show [0, ~1, 1688212800, 1699162200, 1699165800]

val noon =
  Date.date
    {year = 2023, month = Date.Jul, day = 1, hour = 12, minute = 0, second = 0, offset = NONE}
val () = print (Date.toString (Date.fromTimeUniv (Date.toTime noon)) ^ "\n")

val () = MLton.ProcEnv.setenv {name = "TZ", value = "IST-5:30"}
val () = print (Time.toString (Date.localOffset ()) ^ "\n")
