functor Substrings (
  eqtype char
  val compare : char * char -> order
  structure Joins : JOINS where type 'a elem = char) : SUBSTRING =
struct
  open Index RawVectorSlice

  type char = char
  type string = char vector
  type substring = char slice

  val size = length
  val extract = slice
  val slice = subslice
  val getc = getItem

  fun string s = Joins.extract (sequence s, start s, count s)
  fun substring (s, i, n) = extract (s, i, SOME n)

  (* These three take indices into the underlying string. *)
  fun at (s : substring, i) = RawVector.get (sequence s, i)
  fun upTo (s, i) = make (sequence s, start s, i)
  fun from (s, i) = make (sequence s, i, stop s)

  fun first s = if isEmpty s then NONE else SOME (at (s, start s))

  (* A negative count raises as soon as it is given, before the substring is. *)
  fun triml (n : int) =
    if n < 0 then raise Subscript else fn s => from (s, start s + smaller (toIndex n, count s))

  fun trimr (n : int) =
    if n < 0 then raise Subscript else fn s => upTo (s, stop s - smaller (toIndex n, count s))

  fun place (target, at, s) = (Joins.copy (target, at, sequence s, start s, count s); at + count s)

  fun concat substrings =
    let val result = RawArray.allocate (totalCount substrings)
    in ignore (List.foldl (fn (s, at) => place (result, at, s)) 0 substrings); RawArray.freeze result
    end

  fun concatWith _ [] = concat []
    | concatWith separator (head :: tail) =
        let
          val separator = full separator
          val separators = toIndex (List.length tail) * count separator
          val result = RawArray.allocate (count head + totalCount tail + separators)
          fun add (s, i) = place (result, place (result, i, separator), s)
        in
          ignore (List.foldl add (place (result, 0, head)) tail);
          RawArray.freeze result
        end

  fun explode s = foldr op :: [] s

  (* The first index from `j` up to `limit` at which `pattern` differs from what lies at `i`, or else
     `limit`. There must be room for that much of it. *)
  fun mismatch (pattern, j, limit, s, i) =
    if j < limit andalso RawVector.get (pattern, j) = at (s, i + j) then
      mismatch (pattern, j + 1, limit, s, i)
    else j

  fun occursAt (pattern, s, i) =
    mismatch (pattern, 0, RawVector.length pattern, s, i) >= RawVector.length pattern

  fun isPrefix pattern s =
    RawVector.length pattern <= count s andalso occursAt (pattern, s, start s)

  fun isSuffix pattern s =
    RawVector.length pattern <= count s
    andalso occursAt (pattern, s, stop s - RawVector.length pattern)

  (* Where the greatest suffix of `pattern` starts, and its period. `lesser` says which way is down. *)
  fun greatestSuffix (pattern, lesser) =
    let
      fun loop (best, rival, agreed, period) =
        if rival + agreed >= RawVector.length pattern then (best, period)
        else
          case compare (RawVector.get (pattern, rival + agreed), RawVector.get (pattern, best + agreed)) of
            EQUAL =>
              if agreed + 1 = period then loop (best, rival + period, 0, period)
              else loop (best, rival, agreed + 1, period)
          | order =>
              if order = lesser then loop (best, rival + agreed + 1, 0, rival + agreed + 1 - best)
              else loop (rival, rival + 1, 0, 1)
    in
      loop (0, 1, 0, 1)
    end

  (* Crochemore and Perrin's two-way search, which takes linear time and no memory. The pattern is cut
     where a mismatch to the right lets it move past all that has matched. *)
  fun searchTwoWays (pattern, s) =
    let
      val length = RawVector.length pattern
      val (one, other) = (greatestSuffix (pattern, LESS), greatestSuffix (pattern, GREATER))
      val (cut, period) = if #1 one > #1 other then one else other
      val isPeriodic = mismatch (pattern, 0, cut, full pattern, period) = cut
      val leap = if isPeriodic then period else larger (cut, length - cut) + 1
      fun loop i =
        if i > stop s - length then stop s
        else
          let val j = mismatch (pattern, cut, length, s, i)
          in
            if j < length then loop (i + (j - cut) + 1)
            else if mismatch (pattern, 0, cut, s, i) = cut then i
            else loop (i + leap)
          end
    in
      loop (start s)
    end

  (* The index of the first occurrence, or the end of the substring. Trying each place that has the
     right characters at both ends is quickest, until a long part of the pattern matches in vain. *)
  fun search (pattern, s) =
    let
      val length = RawVector.length pattern
      val last = stop s - length
      fun between (first, final) =
        let
          fun candidate i =
            if i > last orelse (at (s, i) = first andalso at (s, i + length - 1) = final) then i else candidate (i + 1)
          fun loop i =
            if i > last then stop s
            else
              let val j = mismatch (pattern, 1, length, s, i)
              in if j >= length then i else if j < 8 then loop (candidate (i + 1)) else searchTwoWays (pattern, from (s, i))
              end
        in
          loop (candidate (start s))
        end
    in
      if length = 0 then start s else between (RawVector.get (pattern, 0), RawVector.get (pattern, length - 1))
    end

  fun isSubstring pattern s = RawVector.length pattern = 0 orelse search (pattern, s) < stop s

  fun split (s, i) = (upTo (s, i), from (s, i))
  fun position pattern s = split (s, search (pattern, s))

  fun splitAt (s, i) =
    if atMost (toIndex i, count s) then split (s, start s + toIndex i) else raise Subscript

  (* Where the run of characters that satisfy `test` ends, from the left or from the right. *)
  fun leftRun test s =
    let fun loop i = if i < stop s andalso test (at (s, i)) then loop (i + 1) else i
    in loop (start s)
    end

  fun rightRun test s =
    let fun loop i = if i > start s andalso test (at (s, i - 1)) then loop (i - 1) else i
    in loop (stop s)
    end

  fun splitl test s = split (s, leftRun test s)
  fun splitr test s = split (s, rightRun test s)
  fun takel test s = upTo (s, leftRun test s)
  fun dropl test s = from (s, leftRun test s)
  fun taker test s = from (s, rightRun test s)
  fun dropr test s = upTo (s, rightRun test s)

  fun span (left : substring, right) =
    if start left <= stop right andalso sequence left = sequence right then upTo (left, stop right)
    else raise Span

  (* The first `used` characters of a buffer, in one that has room for those `needed`. *)
  (*@cold*)
  fun enlarge (buffer, used, needed) =
    let val new = RawArray.allocate (larger (needed, smaller (needed + needed, toIndex RawArray.maximumLength)))
    in RawArray.copy (new, 0, buffer, 0, used); new
    end

  fun translate f s =
    let
      fun add (c, (buffer, used)) =
        let
          val piece = f c
          val needed = used + RawVector.length piece
          val buffer = if needed > RawArray.length buffer then enlarge (buffer, used, needed) else buffer
        in
          if RawVector.length piece = 1 then RawArray.set (buffer, used, RawVector.get (piece, 0))
          else Joins.copy (buffer, used, piece, 0, RawVector.length piece);
          (buffer, needed)
        end
    in
      (* A continuation could return into `f` after the buffer has been written again. *)
      if Program.capturesContinuations () then Joins.concatReversed (foldl (fn (c, pieces) => f c :: pieces) [] s)
      else
        let val (buffer, used) = foldl add (RawArray.allocate (count s), 0) s
        in Joins.extract (RawArray.freeze buffer, 0, used)
        end
    end

  fun pieces keepEmpty isDelimiter s =
    let
      fun add (first, last, found) =
        if keepEmpty orelse first < last then make (sequence s, first, last) :: found else found
      fun loop (first, i, found) =
        if i = stop s then List.rev (add (first, i, found))
        else if isDelimiter (at (s, i)) then loop (i + 1, i + 1, add (first, i, found))
        else loop (first, i + 1, found)
    in
      loop (start s, start s, [])
    end

  fun tokens isDelimiter s = pieces false isDelimiter s
  fun fields isDelimiter s = pieces true isDelimiter s

  val compareCharacters = compare
  fun compare (left, right) = collate compareCharacters (left, right)
end
