(* The local time zone, as the C library finds it from `TZ` or /etc/localtime. *)

structure TimeZone =
struct
  local open Libc in
    (* What holds at so many seconds since 1970, unless that is out of C's range. *)
    fun at seconds =
      let val (time, fields) = (record 8, record 56)
      in
        set64 (time, 0, seconds);
        (_import "tzset" : unit -> unit;) ();
        case (_import "localtime_r" : record * record -> address;) (time, fields) of
          0 => NONE
        | _ =>
            SOME
              { secondsEast = get64 (fields, 40), isSummer = get32 (fields, 32) > 0
              , name = stringAt (get64 (fields, 48)) }
      end

    (* The seconds since 1970 when local clocks show this day and second. `isSummer` chooses between
       the two answers of the night when they go back. *)
    fun resolve ({year, month, day}, second, isSummer) =
      let
        val fields = record 56
        fun set (offset, value) =
          set32 (fields, offset, (_prim "convert_checked" : int64 -> int32) value)
        val () =
          List.app set
            [ (0, second mod 60), (4, second div 60 mod 60), (8, second div 3600)
            , (12, day), (16, month), (20, year - 1900), (24, ~1)
            , (32, case isSummer of NONE => ~1 | SOME false => 0 | SOME true => 1) ]
        val seconds = (_import "mktime" : record -> int64;) fields
      in
        (* -1 is also a valid result. Only success fills in the day of the week. *)
        if get32 (fields, 24) = ~1 then NONE else SOME seconds
      end
  end
end
