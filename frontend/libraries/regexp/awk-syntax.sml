signature REGEXP_PARSER =
sig
  val scan : (char, 's) StringCvt.reader -> (RegExpSyntax.syntax, 's) StringCvt.reader
end

(* AWK's regular expressions, with POSIX's intervals. An unmatched `)` ends one. *)
structure AwkSyntax : REGEXP_PARSER =
struct
  open RegExpSyntax

  exception Malformed

  val dot = NonmatchSet (CharSet.fromList [#"\000", #"\n"])

  fun scan getc source =
    let
      val rest = ref source
      fun peek () = Option.map #1 (getc (!rest))
      fun next () =
        case getc (!rest) of SOME (c, after) => (rest := after; c) | NONE => raise Malformed
      fun isAt test = case peek () of SOME c => test c | NONE => false
      fun eat wanted = isAt (fn c => c = wanted) andalso next () = wanted
      fun closed (result, closer) = if eat closer then result else raise Malformed

      fun isOctal c = #"0" <= c andalso c <= #"7"

      fun number (radix, isDigit, most) =
        let
          fun digits 0 = []
            | digits most = if isAt isDigit then next () :: digits (most - 1) else []
        in
          StringCvt.scanString (Int.scan radix) (implode (digits most))
        end

      fun required (SOME n) = n
        | required NONE = raise Malformed

      fun code n = chr (required n) handle Chr => raise Malformed

      fun escape () =
        if isAt isOctal then code (number (StringCvt.OCT, isOctal, 3))
        else
          case next () of
            #"b" => #"\b" | #"f" => #"\f" | #"n" => #"\n" | #"r" => #"\r" | #"t" => #"\t"
          | #"x" => code (number (StringCvt.HEX, Char.isHexDigit, 2))
          | c => c

      (* A `]` stands for itself if it is first, and a `-` if it is first or last. *)
      fun class set =
        let
          fun member () = case next () of #"\\" => escape () | c => c
          fun upTo (first, last) =
            if last < first then raise Malformed else addRange (set, first, last)
          val first = member ()
          val set =
            if not (eat #"-") then CharSet.add (set, first)
            else if peek () = SOME #"]" then CharSet.addList (set, [first, #"-"])
            else upTo (first, member ())
        in
          if eat #"]" then set else class set
        end

      fun interval body =
        let
          fun count () = number (StringCvt.DEC, Char.isDigit, 9)
          val least = required (count ())
        in
          closed (Interval (body, least, if eat #"," then count () else SOME least), #"}")
        end

      fun repeated body =
        if eat #"*" then repeated (closure body)
        else if eat #"+" then repeated (posClosure body)
        else if eat #"?" then repeated (optional body)
        else if eat #"{" then repeated (interval body)
        else body

      fun combined _ [] = raise Malformed
        | combined _ [only] = only
        | combined make parts = make parts

      fun atom () =
        case next () of
          #"(" => closed (Group (if peek () = SOME #")" then Concat [] else expression ()), #")")
        | #"[" =>
            if eat #"^" then NonmatchSet (class CharSet.empty) else MatchSet (class CharSet.empty)
        | #"." => dot
        | #"^" => Begin
        | #"$" => End
        | #"\\" => Char (escape ())
        | c => if Char.contains "*+?]" c then raise Malformed else Char c

      and factors () = if isAt (Char.notContains "|)") then repeated (atom ()) :: factors () else []
      and branches () = combined Concat (factors ()) :: (if eat #"|" then branches () else [])
      and expression () = combined Alt (branches ())
    in
      SOME (expression (), !rest) handle Malformed => NONE
    end
end
