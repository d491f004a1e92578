(* Time and Timer. *)

fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")
val milliseconds = Time.fromMilliseconds

val () =
  line (map Time.toString [Time.zeroTime, milliseconds 1500, milliseconds ~1, Time.fromReal 1E12])
val () =
  line (map (fn places => attempt (fn () => Time.fmt places (milliseconds 1996))) [0, 1, 2, 12, ~1])
val () = line (map (IntInf.toString o Time.toSeconds) [milliseconds 1999, milliseconds ~1999])
val () = line [attempt (fn () => Time.toString (Time.fromReal Real.posInf))]

fun scan text =
  case Time.fromString text of
    SOME time => IntInf.toString (Time.toNanoseconds time)
  | NONE => "NONE"
val () = line (map scan [" 1.5s", "~.25", "+2.", "0.0000000016", ".", "x"])

val (cpu, wall) = (Timer.startCPUTimer (), Timer.startRealTimer ())
val {nongc, gc} = Timer.checkCPUTimes cpu
val () =
  line (map (fn time => Bool.toString (Time.>= (time, Time.zeroTime)))
          [#usr nongc, #usr gc, Timer.checkRealTimer wall, Timer.checkRealTimer (Timer.totalRealTimer ())])
