(* Any value as text, in the syntax of SML. The compiler makes a function from each type to `view`:
   see `lower/viewers.rs`. Every program that declares an exception with an argument contains this
   code, so it uses little else. *)

structure ValueText =
struct
  (* The outside of a value. The compiler knows these constructors by name. *)
  datatype view =
      Text of string
    | Int of int64
    | Word of word64
    | Big of intinf
    | Real of real64
    | Single of real32
    | Char of int64
    | String of string
    | WideString of widestring
    (* A constructor and its argument. *)
    | Applied of string * view
    (* A label, which in a tuple is empty, a field, and the other fields or `End`. *)
    | Field of string * view * view
    (* An element, and the rest of the list or `End`. *)
    | Element of view * view
    | End
    (* The brackets, the length and the elements of a vector or an array. *)
    | Sequence of string * string * int64 * (int64 -> view)
    (* A string or a sequence, and the indices at which a part of it starts and stops. *)
    | Slice of view * int64 * int64
    | Later of unit -> view

  (* How deep a text goes, how many elements of one list and characters of one string it has, and
     roughly how long it is in all. *)
  type limits = {depth : int64, elements : int64, characters : int64, length : int64}

  fun force (Later view) = force (view ())
    | force (Slice (whole, start, stop)) =
        let open Index
        in
          case force whole of
            String s => String (RawVector.extract (s, start, stop - start))
          | WideString s => WideString (RawVector.extract (s, start, stop - start))
          | Sequence (opening, closing, _, element) =>
              Sequence (opening, closing, stop - start, fn at => element (start + at))
          | other => other
        end
    | force view = view

  local
    open Index
    val concat = RawString.concat
    val bigDigits = _prim "intinf.to_string" : intinf * int64 -> string
    val toBig = _prim "intinf.from_int" : int64 -> intinf
    fun decimal n = bigDigits (toBig n, 10)
    fun character code = RawString.repeat (RawString.fromCode code, 1)
    fun zeros count = RawString.repeat (#"0", count)
    fun padded (digits, width) = concat [zeros (width - RawString.length digits), digits]
    fun from (s, start) = RawString.extract (s, start, RawString.length s - start)

    (* As `Char.toString` and `WideChar.toString`. *)
    fun escaped (code : int64) =
      if code = 34 orelse code = 92 then concat ["\\", character code]
      else if code >= 7 andalso code <= 13 then concat ["\\", RawString.extract ("abtnvfr", code - 7, 1)]
      else if code < 32 then concat ["\\^", character (code + 64)]
      else if code < 127 then character code
      else if code < 256 then concat ["\\", decimal code]
      else if code < 65536 then concat ["\\u", padded (bigDigits (toBig code, 16), 4)]
      else concat ["\\U", padded (bigDigits (toBig code, 16), 8)]

    (* From the fewest digits that tell a real from all others, in the form `1.25e-3`. *)
    fun literal scientific =
      let
        val mark = RawString.find (scientific, 0, #"e")
        val first = RawString.extract (scientific, 0, 1)
        val rest = if mark = 1 then "" else RawString.extract (scientific, 2, mark - 2)
        val isSmall = RawVector.get (scientific, mark + 1) = #"-"
        fun number (at, sum) =
          if at = RawString.length scientific then sum
          else number (at + 1, 10 * sum + RawString.code (RawVector.get (scientific, at)) - 48)
        val power = number (mark + (if isSmall then 2 else 1), 0)
      in
        if power > (if isSmall then 5 else 15) then
          concat [RawString.extract (scientific, 0, mark), if isSmall then "E~" else "E", decimal power]
        else if isSmall then concat ["0.", zeros (power - 1), first, rest]
        else if RawString.length rest <= power then
          concat [first, rest, zeros (power - RawString.length rest), ".0"]
        else concat [first, RawString.extract (rest, 0, power), ".", from (rest, power)]
      end

    fun real (x : real64, digits) =
      let
        val equal = _prim "real.eq" : real64 * real64 -> bool
        val isFinite = equal ((_prim "real.sub" : real64 * real64 -> real64) (x, x), 0.0)
        val sign = if (_prim "real.to_bits" : real64 -> int64) x < 0 then "~" else ""
      in
        if equal (x, x) then concat [sign, if isFinite then literal (digits ()) else "inf"] else "nan"
      end
  in
    fun render ({depth, elements, characters, length} : limits, view) =
      let
        val (pieces, room) = (ref [], ref length)
        (*@noinline*)
        fun put text = (pieces := text :: !pieces; room := !room - RawString.length text)

        fun quoted (count, code) =
          let fun next at = if at < smaller (count, characters) then (put (escaped (code at)); next (at + 1)) else ()
          in put "\""; next 0; put (if count > characters then "\"..." else "\"")
          end

        fun show (view, level) =
          case force view of
            Text text => put text
          | Int n => put (decimal n)
          | Word w => (put "0wx"; put (bigDigits ((_prim "intinf.from_word" : word64 -> intinf) w, 16)))
          | Big n =>
              let val digits = bigDigits (n, 10)
              in
                if RawString.length digits <= characters then put digits
                else (put (RawString.extract (digits, 0, characters)); put "...")
              end
          | Real x =>
              put (real (x, fn () => (_prim "real.digits" : real64 * int64 * int64 -> string) (x, 0, 0)))
          | Single x =>
              put (real ((_prim "real.convert" : real32 -> real64) x,
                         fn () => (_prim "real.digits" : real32 * int64 * int64 -> string) (x, 0, 0)))
          | Char code => (put "#"; quoted (1, fn _ => code))
          | String s => quoted (RawString.length s, fn at => RawString.code (RawVector.get (s, at)))
          | WideString s =>
              quoted (RawVector.length s, fn at => (_prim "zext" : widechar -> int64) (RawVector.get (s, at)))
          | End => put "[]"
          | compound => if level >= depth orelse !room <= 0 then put "..." else inside (compound, level + 1)

        and inside (Applied (name, argument), level) =
              ( put name
              ; case force argument of
                  inner as Applied _ => (put " ("; show (inner, level); put ")")
                | inner => (put " "; show (inner, level))
              )
          | inside (fields as Field ("", _, _), level) = (put "("; parts (fields, 0, level); put ")")
          | inside (fields as Field _, level) = (put "{"; parts (fields, 0, level); put "}")
          | inside (Sequence (opening, closing, count, element), level) =
              let fun rest at = Later (fn () => if at = count then End else Element (element at, rest (at + 1)))
              in put opening; parts (rest 0, 0, level); put closing
              end
          | inside (list, level) = (put "["; parts (list, 0, level); put "]")

        and parts (view, count : int64, level) =
          let
            fun part (label, first, rest, isWanted) =
              ( if count > 0 then put ", " else ()
              ; if not isWanted orelse !room <= 0 then put "..."
                else
                  ( if label = "" then () else (put label; put " = ")
                  ; show (first, level)
                  ; parts (rest, count + 1, level)
                  )
              )
          in
            case force view of
              Field (label, first, rest) => part (label, first, rest, true)
            | Element (first, rest) => part ("", first, rest, count < elements)
            | _ => ()
          end
      in
        show (view, 0); RawString.concatReversed (!pieces)
      end

    (* Breaks what `render` has made into lines of `width`, the first of which starts at `column`. A
       part that does not fit has its own parts aligned: the fields of a record on a line each, and
       any others as many to a line as fit. *)
    fun layOut (text, column : int64, width : int64) =
      let
        val (stop, pieces) = (RawString.length text, ref [])
        fun at index = RawVector.get (text, index)
        (*@noinline*)
        fun put (from, to) = pieces := RawString.extract (text, from, to - from) :: !pieces
        fun newLine column = pieces := RawString.repeat (#" ", column) :: "\n" :: !pieces

        (* Where the part that goes on at `index` ends, or with `depth` at ~1 where it first opens a bracket. *)
        fun ending (index, depth : int64) =
          if index = stop then index
          else
            case at index of
              #"\"" => pastString (index + 1, depth)
            | #"," => if depth <= 0 then index else ending (index + 1, depth)
            | c =>
                if c = #"(" orelse c = #"[" orelse c = #"{" then
                  if depth < 0 then index else ending (index + 1, depth + 1)
                else if c = #")" orelse c = #"]" orelse c = #"}" then
                  if depth <= 0 then index else ending (index + 1, depth - 1)
                else ending (index + 1, depth)

        and pastString (index, depth) =
          case at index of
            #"\"" => ending (index + 1, depth)
          | #"\\" => pastString (index + (if at (index + 1) = #"^" then 3 else 2), depth)
          | _ => pastString (index + 1, depth)

        (* The brackets and the comma after a part stay on its line. *)
        fun fits (from, to, column) =
          column + RawString.find (text, to, #" ") - from <= width

        fun part (from, to, column) =
          let
            val bracket = ending (from, ~1)
            val (aligned, indented) = (column + bracket - from, smaller (column + 2, width div 3))
          in
            if bracket = to orelse fits (from, to, column) then put (from, to)
            else if aligned > width * 2 div 3 andalso bracket > from + 1 then
              (put (from, bracket - 1); newLine indented; part (bracket, to, indented))
            else
              let
                val inside = bracket + (if at (bracket + 1) = #"|" then 2 else 1)
                val margin = column + inside - from
              in
                put (from, inside); put (parts (inside, margin, margin, at bracket <> #"{"), to)
              end
          end

        (* Gives the index of the closing bracket. *)
        and parts (from, column, margin, fills) =
          let
            val to = ending (from, 0)
            val (next, after) = (to + 2, column + to + 2 - from)
          in
            part (from, to, column);
            if at to <> #"," then to
            else if fills andalso fits (next, ending (next, 0), after) then
              (put (to, next); parts (next, after, margin, fills))
            else (put (to, to + 1); newLine margin; parts (next, margin, margin, fills))
          end
      in
        part (0, stop, column); RawString.concatReversed (!pieces)
      end
  end
end
