signature BOOL =
sig
  datatype bool = datatype bool

  val not : bool -> bool
  val toString : bool -> string
  val scan : (char, 'a) StringCvt.reader -> (bool, 'a) StringCvt.reader
  val fromString : string -> bool option
end

structure Bool : BOOL =
struct
  datatype bool = datatype bool

  val not = not

  fun toString true = "true"
    | toString false = "false"

  fun scan read source =
    let val source = StringCvt.skipWS read source
    in
      case Scan.keyword "true" read source of
        SOME rest => SOME (true, rest)
      | NONE => Option.map (fn rest => (false, rest)) (Scan.keyword "false" read source)
    end

  fun fromString s = StringCvt.scanString scan s
end
