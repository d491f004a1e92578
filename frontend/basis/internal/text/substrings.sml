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

  (* Whether `pattern` occurs at `i`, where there is room for it. *)
  fun occursAt (pattern, s, i) =
    let
      fun loop j =
        j = RawVector.length pattern
        orelse (RawVector.get (pattern, j) = at (s, i + j) andalso loop (j + 1))
    in
      loop 0
    end

  fun isPrefix pattern s =
    RawVector.length pattern <= count s andalso occursAt (pattern, s, start s)

  fun isSuffix pattern s =
    RawVector.length pattern <= count s
    andalso occursAt (pattern, s, stop s - RawVector.length pattern)

  (* The index of the first occurrence, or the end of the substring. *)
  fun search (pattern, s) =
    let
      val last = stop s - RawVector.length pattern
      fun loop i = if i > last then stop s else if occursAt (pattern, s, i) then i else loop (i + 1)
    in
      loop (start s)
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

  fun translate f s = Joins.concatReversed (foldl (fn (c, pieces) => f c :: pieces) [] s)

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
