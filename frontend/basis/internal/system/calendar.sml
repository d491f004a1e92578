(* The Gregorian calendar, extended to all years. Days are counted from 1 January 1970, and months
   from zero. *)

structure Calendar =
struct
  fun isLeap (year : int64) = year mod 4 = 0 andalso (year mod 100 <> 0 orelse year mod 400 = 0)

  fun firstOfYear (year : int64) =
    let fun leapYearsUpTo year = year div 4 - year div 100 + year div 400
    in 365 * (year - 1970) + leapYearsUpTo (year - 1) - leapYearsUpTo 1969
    end

  (* From March on, the lengths of the months repeat every five, which have 153 days. *)
  fun daysBefore (year, month : int64) =
    if month < 2 then 31 * month
    else (153 * (month - 2) + 2) div 5 + (if isLeap year then 60 else 59)

  (* The month and the day may be out of range. *)
  fun toDays (year, month, day) =
    let val year = year + month div 12
    in firstOfYear year + daysBefore (year, month mod 12) + day - 1
    end

  fun fromDays days =
    let
      (* 400 years have 146,097 days, so the guess is out by one at most. *)
      fun settle year = if firstOfYear year > days then settle (year - 1) else year
      val year = settle (1971 + days * 400 div 146097)
      val yearDay = days - firstOfYear year
      fun findMonth month =
        if daysBefore (year, month) > yearDay then findMonth (month - 1) else month
      val month = findMonth 11
    in
      {year = year, month = month, day = yearDay - daysBefore (year, month) + 1}
    end

  (* Sunday is zero. *)
  fun weekday (days : int64) = (days + 4) mod 7
end
