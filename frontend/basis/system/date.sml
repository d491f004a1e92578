structure Date :> DATE =
struct
  datatype weekday = Mon | Tue | Wed | Thu | Fri | Sat | Sun
  datatype month = Jan | Feb | Mar | Apr | May | Jun | Jul | Aug | Sep | Oct | Nov | Dec
  exception Date

  (* Months and weekdays are numbered as in `Calendar`. The fields are all kept, because `scan` takes
     them as written, even if they disagree. The offset is the time west of Greenwich. *)
  type date =
    { year : int64, month : int64, day : int64, hour : int64, minute : int64, second : int64
    , weekday : int64, offset : Time.time option, isSummer : bool option }

  val weekdays =
    [ (Sun, "Sunday"), (Mon, "Monday"), (Tue, "Tuesday"), (Wed, "Wednesday"), (Thu, "Thursday")
    , (Fri, "Friday"), (Sat, "Saturday") ]

  val months =
    [ (Jan, "January"), (Feb, "February"), (Mar, "March"), (Apr, "April"), (May, "May"), (Jun, "June")
    , (Jul, "July"), (Aug, "August"), (Sep, "September"), (Oct, "October"), (Nov, "November")
    , (Dec, "December") ]

  fun entry (table, number) = List.nth (table, Index.fromIndex number)
  fun abbreviate name = RawString.extract (name, 0, 3)

  fun position (table, wanted) =
    let
      fun search ([], _) = NONE
        | search (entry :: rest, number : int64) =
            if wanted entry then SOME number else search (rest, number + 1)
    in
      search (table, 0)
    end

  val secondsPerDay : int64 = 86400

  fun inRange compute = compute () handle Overflow => raise Date
  fun required (SOME value) = value
    | required NONE = raise Date

  (* The date on a clock that shows so many seconds since 1970. Its year must fit an `int`. *)
  fun fromSeconds (seconds, offset, isSummer) : date =
    let
      val (days, second) = (seconds div secondsPerDay, seconds mod secondsPerDay)
      val {year, month, day} = Calendar.fromDays days
    in
      ignore (DefaultInt.fromInt64 year);
      { year = year, month = month, day = day
      , hour = second div 3600, minute = second div 60 mod 60, second = second mod 60
      , weekday = Calendar.weekday days, offset = offset, isSummer = isSummer }
    end

  (* Whole days of the offset move into the date. *)
  fun date {year, month, day, hour, minute, second, offset} =
    inRange (fn () =>
      let
        val wide = DefaultInt.toInt64
        val month = required (position (months, fn (candidate, _) => candidate = month))
        val (extraDays, offset) =
          case offset of
            NONE => (0, NONE)
          | SOME offset =>
              let val (days, rest) = IntInf.quotRem (Time.toNanoseconds offset, 86400000000000)
              in (Int64.fromLarge days, SOME (Time.fromNanoseconds rest))
              end
        val days = Calendar.toDays (wide year, month, wide day) + extraDays
      in
        fromSeconds
          ( days * secondsPerDay + wide hour * 3600 + wide minute * 60 + wide second
          , offset, Option.map (fn _ => false) offset )
      end)

  fun dayOfYear ({year, month, day, ...} : date) = Calendar.daysBefore (year, month) + day - 1

  fun year (date : date) = DefaultInt.fromInt64 (#year date)
  fun month (date : date) = #1 (entry (months, #month date))
  fun day (date : date) = Index.fromIndex (#day date)
  fun hour (date : date) = Index.fromIndex (#hour date)
  fun minute (date : date) = Index.fromIndex (#minute date)
  fun second (date : date) = Index.fromIndex (#second date)
  fun weekDay (date : date) = #1 (entry (weekdays, #weekday date))
  fun yearDay date = Index.fromIndex (dayOfYear date)
  fun offset (date : date) = #offset date
  fun isDst (date : date) = #isSummer date

  (* Rounds down, so that a time before 1970 lies within the second that it is given. *)
  fun wholeSeconds time = Int64.fromLarge (Time.toNanoseconds time div 1000000000)

  fun localOffset () =
    CTime.fromSeconds (~ (#secondsEast (required (TimeZone.at (wholeSeconds (Time.now ()))))))

  fun fromTimeUniv time =
    inRange (fn () => fromSeconds (wholeSeconds time, SOME Time.zeroTime, SOME false))

  fun fromTimeLocal time =
    inRange (fn () =>
      let val {secondsEast, isSummer, ...} = required (TimeZone.at (wholeSeconds time))
      in fromSeconds (wholeSeconds time + secondsEast, NONE, SOME isSummer)
      end)

  fun toTime ({year, month, day, hour, minute, second, offset, isSummer, ...} : date) =
    inRange (fn () =>
      let val second = hour * 3600 + minute * 60 + second
      in
        case offset of
          SOME west =>
            Time.+
              ( CTime.fromSeconds (Calendar.toDays (year, month, day) * secondsPerDay + second)
              , west )
        | NONE =>
            CTime.fromSeconds
              (required
                 (TimeZone.resolve ({year = year, month = month, day = day}, second, isSummer)))
      end)

  fun compare (left, right) =
    let
      fun key ({year, month, day, hour, minute, second, ...} : date) =
        [year, month, day, hour, minute, second]
    in
      List.collate Int64.compare (key left, key right)
    end

  fun zoneName (date : date) =
    case #offset date of
      NONE => #name (required (TimeZone.at (wholeSeconds (toTime date))))
    | SOME offset => if offset = Time.zeroTime then "UTC" else ""

  fun padded (fill, width, n) = StringCvt.padLeft fill width (Digits.signedDecimal n)
  fun twoDigits n = padded (#"0", 2, n)

  (* Only `scan` makes a date that is not. It may have leap seconds. *)
  fun isValid ({year, month, day, hour, minute, second, ...} : date) =
    day >= 1 andalso Calendar.toDays (year, month, day) < Calendar.toDays (year, month + 1, 1)
    andalso hour < 24 andalso minute < 60 andalso second < 62

  (* The directives mean what they do in C's `strftime`, in the "C" locale. *)
  fun fmt format (date as {year, month, day, hour, minute, second, weekday, ...} : date) =
    let
      fun week daysIntoWeek = twoDigits ((dayOfYear date + 7 - daysIntoWeek) div 7)
      fun directive #"a" = abbreviate (directive #"A")
        | directive #"A" = #2 (entry (weekdays, weekday))
        | directive #"b" = abbreviate (directive #"B")
        | directive #"B" = #2 (entry (months, month))
        | directive #"c" =
            RawString.concat [fmt "%a %b " date, padded (#" ", 2, day), fmt " %X %Y" date]
        | directive #"d" = twoDigits day
        | directive #"H" = twoDigits hour
        | directive #"I" = twoDigits ((hour + 11) mod 12 + 1)
        | directive #"j" = padded (#"0", 3, dayOfYear date + 1)
        | directive #"m" = twoDigits (month + 1)
        | directive #"M" = twoDigits minute
        | directive #"p" = if hour < 12 then "AM" else "PM"
        | directive #"S" = twoDigits second
        | directive #"U" = week weekday
        | directive #"w" = Digits.signedDecimal weekday
        | directive #"W" = week ((weekday + 6) mod 7)
        | directive #"x" = fmt "%m/%d/%y" date
        | directive #"X" = fmt "%H:%M:%S" date
        | directive #"y" = twoDigits (year mod 100)
        | directive #"Y" = (if year < 0 then "-" else "") ^ Digits.signedDecimal (abs year)
        | directive #"Z" = zoneName date
        | directive other = String.str other
      fun expand [] = []
        | expand [#"%"] = []
        | expand (#"%" :: c :: rest) = directive c :: expand rest
        | expand (c :: rest) = String.str c :: expand rest
    in
      if isValid date then RawString.concat (expand (String.explode format)) else raise Date
    end

  fun toString date = fmt "%a %b %d %H:%M:%S %Y" date

  (* Reads the form of `toString`. The day may be padded with a space, as C's `asctime` does. *)
  fun scan read source =
    let
      exception Malformed
      val source = ref (StringCvt.skipWS read source)
      fun accept (SOME rest) = (source := rest; true)
        | accept NONE = false
      fun skip c = if accept (Scan.character c read (!source)) then () else raise Malformed
      fun isNext (_, name) = accept (Scan.literal (abbreviate name) read (!source))
      fun name table = case position (table, isNext) of SOME n => n | NONE => raise Malformed
      fun digit () =
        case Scan.digit 10 read (!source) of
          SOME (value, rest) => (source := rest; value)
        | NONE => raise Malformed
      fun pair () = 10 * digit () + digit ()
      fun parse () =
        let
          val weekday = name weekdays before skip #" "
          val month = name months before skip #" "
          val day =
            (if accept (Scan.character #" " read (!source)) then digit () else pair ())
            before skip #" "
          val hour = pair () before skip #":"
          val minute = pair () before skip #":"
          val second = pair () before skip #" "
        in
          { year = 100 * pair () + pair (), month = month, day = day, hour = hour, minute = minute
          , second = second, weekday = weekday, offset = NONE, isSummer = NONE }
        end
    in
      SOME (parse (), !source) handle Malformed => NONE
    end

  fun fromString s = StringCvt.scanString scan s
end
