(* Dates with an explicit offset, which need no time zone. *)

open Date

fun line words = print (String.concatWith " " words ^ "\n")
fun hours n = Time.fromSeconds (3600 * n)
fun at (y, m, d, h, s, west) =
  date {year = y, month = m, day = d, hour = h, minute = 0, second = s, offset = SOME (hours west)}
fun show d = line [toString d, "=", Time.fmt 0 (toTime d), "west", Time.fmt 0 (valOf (offset d))]

val () =
  List.app (show o at)
    [ (1970, Jan, 1, 0, 0, 0), (2000, Feb, 29, 0, 0, 0), (1900, Feb, 29, 0, 0, 0), (2000, Jan, 1, 0, ~1, 0)
    , (2023, Dec, 366, 24, 0, 0), (1, Jan, 1, 0, 0, 0), (1970, Jan, 1, 0, 0, 5), (1970, Jan, 1, 0, 0, ~25) ]

val () = show (fromTimeUniv (Time.fromMilliseconds ~1))
val () = show (fromTimeUniv (Time.fromSeconds 0x80000000))
val () = line [toString (fromTimeUniv (Time.fromReal 1E30)) handle Date => "Date"]

(* Every 97th day of eight centuries survives the round trip. *)
val () =
  line [Bool.toString (List.all (fn time => toTime (fromTimeUniv time) = time)
                         (List.tabulate (3000, fn i => hours (24 * 97 * IntInf.fromInt (i - 1500)))))]

val sunday = at (2023, Jan, 1, 0, 7, 0)
val () = line [fmt "%a %A %b %B|%c|%d %H %I %j %m %M %p %S|%U %w %W|%x %X %y %Y %Z|%% %q %" sunday]
val () = line [fmt "%I %p %j %U %W" (at (2024, Dec, 31, 12, 0, 0))]
val () =
  line [Bool.toString (compare (at (2000, Jan, 1, 0, 0, 5), at (2000, Jan, 1, 0, 0, ~5)) = EQUAL)]

val () =
  List.app (fn text => line [case fromString text of SOME d => toString d | NONE => "NONE"])
    [ "  Wed Mar 08 19:06:45 1995 and more", "Mon Mar  8 19:06:45 1995", "Wed Mar 8 19:06:45 1995"
    , "Wed Mar 08 19:06:45" ]

val () = line [toString (valOf (fromString "Mon Feb 30 01:46:40 2001")) handle Date => "Date"]
