signature LIST_FORMAT =
sig
  val fmt : {init : string, sep : string, final : string, fmt : 'a -> string} -> 'a list -> string
  val listToString : ('a -> string) -> 'a list -> string
  val scan :
    { init : string
    , sep : string
    , final : string
    , scan : (char, 's) StringCvt.reader -> ('a, 's) StringCvt.reader }
    -> (char, 's) StringCvt.reader -> ('a list, 's) StringCvt.reader
end

structure ListFormat : LIST_FORMAT =
struct
  fun fmt {init, sep, final, fmt} items =
    concat [init, String.concatWith sep (map fmt items), final]
  fun listToString show = fmt {init = "[", sep = ",", final = "]", fmt = show}

  fun scan {init, sep, final, scan} =
    let
      open ParserComb SpacedWords
      val item = skipBefore Char.isSpace scan
      val items = seqWith op :: (item, zeroOrMore (precede (sep, item)))
      fun close values = precede (final, result values)
    in
      precede (init, or (bind (items, close), close []))
    end
end
