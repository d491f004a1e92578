functor Strings (
  eqtype char
  val maxChar : char
  structure Joins : JOINS where type 'a elem = char
  structure Substring : SUBSTRING where type char = char where type string = char vector
  (* Negative, zero or positive, as the first string sorts before, with or after the second. *)
  val difference : char vector * char vector -> int64) : STRING =
struct
  open Index

  type char = char
  type string = char vector

  val maxSize = Vector.maxLen
  val size = Vector.length
  val sub = Vector.sub
  val op ^ = Joins.append
  val concat = Joins.concat
  val implode = RawVector.fromList
  val map = Vector.map
  val collate = Vector.collate

  fun extract (s, i, n) =
    Joins.extract (s, toIndex i, sliceSize (RawVector.length s, toIndex i, n))

  fun substring (s, i, n) =
    ( checkRange (RawVector.length s, toIndex i, toIndex n)
    ; Joins.extract (s, toIndex i, toIndex n)
    )

  fun concatWith separator strings = Joins.concatWith (separator, strings)

  fun str c = let val s = RawArray.allocate 1 in RawArray.set (s, 0, c); RawArray.freeze s end
  fun explode s = Vector.foldr op :: [] s
  fun translate f s = Substring.translate f (Substring.full s)
  fun tokens test s = List.map Substring.string (Substring.tokens test (Substring.full s))
  fun fields test s = List.map Substring.string (Substring.fields test (Substring.full s))
  fun isPrefix pattern s = Substring.isPrefix pattern (Substring.full s)
  fun isSubstring pattern s = Substring.isSubstring pattern (Substring.full s)
  fun isSuffix pattern s = Substring.isSuffix pattern (Substring.full s)

  val code = _prim "zext" : char -> int64
  val fromCode = _prim "zext" : int64 -> char

  fun narrow s = Vector.map (RawString.fromCode o code) s

  (* Each run of plain characters is one piece. *)
  fun escaped (isPlain, escape) s =
    let
      fun withRun (start, stop, pieces) = narrow (Joins.extract (s, start, stop - start)) :: pieces
      fun loop (start, i, pieces) =
        if i = RawVector.length s then RawString.concatReversed (withRun (start, i, pieces))
        else
          let val c = code (RawVector.get (s, i))
          in
            if isPlain c then loop (start, i + 1, pieces)
            else loop (i + 1, i + 1, escape c :: withRun (start, i, pieces))
          end
    in
      loop (0, 0, [])
    end

  fun toString s = escaped (Escape.isPlainInSml, Escape.toSml) s
  fun toCString s = escaped (Escape.isPlainInC, Escape.toC) s

  (* Reads as many characters as it can. *)
  fun characters scanOne source =
    let
      fun loop (source, found, count) =
        case scanOne source of
          SOME (n, rest) => loop (rest, fromCode n :: found, count + 1)
        | NONE => (RawVector.fromReversedList (found, count), source)
    in
      loop (source, [], 0)
    end

  (* Reading nothing succeeds only at the end of the input. *)
  fun unlessStuck read (s, rest) =
    if RawVector.length s = 0 andalso Option.isSome (read rest) then NONE else SOME (s, rest)

  fun scan read source =
    let
      fun scanOne source = Escape.scanSml (code maxChar) read source
      val result = characters scanOne (Escape.skipGaps read source)
    in
      (* A gap counts as something read. *)
      if Escape.startsWithGap read source then SOME result else unlessStuck read result
    end

  fun fromString s = StringCvt.scanString scan s

  fun fromCString s =
    StringCvt.scanString
      (fn read => unlessStuck read o characters (Escape.scanC (code maxChar) read)) s

  fun compare (left, right) =
    let val sign = difference (left, right)
    in if sign < 0 then LESS else if sign = 0 then EQUAL else GREATER
    end

  val op < = fn (left, right) => difference (left, right) < 0
  and op <= = fn (left, right) => difference (left, right) <= 0
  and op > = fn (left, right) => difference (left, right) > 0
  and op >= = fn (left, right) => difference (left, right) >= 0
end
