(* Redirection, search paths and time limits. *)

val () = IOUtil.withOutputFile ("note", print) "kept\n"
val () = equal "redirected" (IOUtil.withInputFile ("note", TextIO.inputAll) TextIO.stdIn, "kept\n")
val () = equal "restored" (raised (IOUtil.withOutputFile ("other", fn () => raise Div)), "Div")
val () = equal "findFile" (PathUtil.findFiles ["absent", "."] "note", ["./note"])
val () = equal "findExe" (PathUtil.findExe ["."] "note", NONE)

fun forever () : unit = forever ()
val (instant, age) = (Time.fromMilliseconds 5, Time.fromSeconds 1000)
val () = equal "in time" (TimeLimit.timeLimit age abs ~1, 1)
val () = equal "raised in time" (raised (TimeLimit.timeLimit age (fn () => raise Div)), "Div")
val () =
  equal "too long"
    (raised (TimeLimit.timeLimit instant (fn () => forever () handle _ => ())), "TimeOut")
val () =
  equal "inner" (TimeLimit.timeLimit age raised (TimeLimit.timeLimit instant forever), "TimeOut")
val () =
  equal "outer"
    ( raised (fn () => TimeLimit.timeLimit instant raised (TimeLimit.timeLimit age forever))
    , "TimeOut" )
val () = report "system"
