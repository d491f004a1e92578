signature STRING_CVT =
sig
  datatype radix = BIN | OCT | DEC | HEX
  datatype realfmt = SCI of int option | FIX of int option | GEN of int option | EXACT
  type ('a, 'b) reader = 'b -> ('a * 'b) option

  val padLeft : char -> int -> string -> string
  val padRight : char -> int -> string -> string
  val splitl : (char -> bool) -> (char, 'a) reader -> 'a -> string * 'a
  val takel : (char -> bool) -> (char, 'a) reader -> 'a -> string
  val dropl : (char -> bool) -> (char, 'a) reader -> 'a -> 'a
  val skipWS : (char, 'a) reader -> 'a -> 'a

  type cs
  val scanString : ((char, cs) reader -> ('a, cs) reader) -> string -> 'a option
end

structure StringCvt :> STRING_CVT =
struct
  open Index

  datatype radix = BIN | OCT | DEC | HEX
  datatype realfmt = SCI of int option | FIX of int option | GEN of int option | EXACT
  type ('a, 'b) reader = 'b -> ('a * 'b) option

  fun padding (c, width, s) =
    if width <= 0 then "" else RawString.repeat (c, toIndex width - RawString.length s)

  fun padLeft c width s = RawString.append (padding (c, width, s), s)
  fun padRight c width s = RawString.append (s, padding (c, width, s))

  fun splitl (keep : char -> bool) read source =
    let
      fun loop (source, kept, count) =
        let fun finish () = (RawVector.fromReversedList (kept, count), source)
        in
          case read source of
            SOME (c, rest) => if keep c then loop (rest, c :: kept, count + 1) else finish ()
          | NONE => finish ()
        end
    in
      loop (source, [], 0)
    end

  fun takel keep read source = #1 (splitl keep read source)

  fun dropl (skip : char -> bool) read source =
    let
      fun loop source =
        case read source of
          SOME (c, rest) => if skip c then loop rest else source
        | NONE => source
    in
      loop source
    end

  fun skipWS read source = dropl (Ascii.isSpace o RawString.code) read source

  type cs = int64

  fun scanString (scan : (char, cs) reader -> ('a, cs) reader) s =
    let fun read i = if i < RawString.length s then SOME (RawVector.get (s, i), i + 1) else NONE
    in case scan read 0 of SOME (value, _) => SOME value | NONE => NONE
    end
end
