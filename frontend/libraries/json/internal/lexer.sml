(* The tokens of RFC 8259. Comments as in C and a byte order mark count as white space. *)

structure JSONLexer =
struct
  open JSONSource

  exception Syntax of string

  fun peek (Source {stream, ...}) = TextIO.lookahead stream

  fun next (Source {stream, line, ...}) =
    case TextIO.input1 stream of
      SOME c => (if c = #"\n" then line := !line + 1 else (); c)
    | NONE => raise Syntax "unexpected end of input"

  fun eat (source, c) = peek source = SOME c andalso (ignore (next source); true)

  fun expect (source, text, message) =
    if CharVector.all (fn c => eat (source, c)) text then () else raise Syntax message

  (* The first character of the next token, which stays unread. *)
  fun start source =
    let
      fun comment () = if next source = #"*" andalso eat (source, #"/") then () else comment ()
    in
      case peek source of
        NONE => raise Syntax "unexpected end of input"
      | SOME #"/" => (expect (source, "/*", "invalid character"); comment (); start source)
      | SOME #"\239" => (expect (source, "\239\187\191", "invalid character"); start source)
      | SOME c => if Char.isSpace c then (ignore (next source); start source) else c
    end

  fun eatToken (source, c) = start source = c andalso eat (source, c)

  datatype number = Integer of IntInf.int | Float of real

  fun number source =
    let
      fun optional chars =
        case peek source of
          SOME c => if Char.contains chars c then str (next source) else ""
        | NONE => ""
      fun more digits =
        if Option.map Char.isDigit (peek source) = SOME true then more (next source :: digits)
        else if null digits then raise Syntax "invalid number syntax"
        else implode (rev digits)
      val sign = optional "-"
      val whole = more []
      val fraction = if eat (source, #".") then "." ^ more [] else ""
      val exponent = if optional "eE" = "" then "" else "e" ^ optional "+-" ^ more []
    in
      if size whole > 1 andalso String.isPrefix "0" whole then raise Syntax "invalid number syntax"
      else if fraction = "" andalso exponent = "" then
        Integer (valOf (IntInf.fromString (sign ^ whole)))
      else
        let val x = valOf (Real.fromString (concat [sign, whole, fraction, exponent]))
        in if Real.isFinite x then Float x else raise Syntax "number out of range" end
    end

  (* The character of a `\u` escape, which takes two of them if it is beyond 16 bits. *)
  fun unicode source =
    let
      fun unit () =
        let
          val digits = CharVector.tabulate (4, fn _ => next source)
        in
          if CharVector.all Char.isHexDigit digits then valOf (Word.fromString digits)
          else raise Syntax "invalid Unicode escape sequence"
        end
      val unpaired = "invalid Unicode surrogate pair"
      fun offset (first, unit) =
        if unit - first < 0wx400 then unit - first else raise Syntax unpaired
      val code = unit ()
    in
      if code < 0wxD800 orelse code > 0wxDFFF then code
      else
        0wx10000 + 0wx400 * offset (0wxD800, code)
        + (expect (source, "\\u", unpaired); offset (0wxDC00, unit ()))
    end

  fun escape source =
    case next source of
      #"b" => "\b" | #"f" => "\f" | #"n" => "\n" | #"r" => "\r" | #"t" => "\t"
    | #"u" => UTF8.encode (unicode source)
    | c => if Char.contains "\"\\/" c then str c else raise Syntax "invalid escape sequence"

  (* What follows an opening quote. *)
  fun string source =
    let
      fun more reversed =
        case next source of
          #"\"" => implode (rev reversed)
        | #"\\" => more (CharVector.foldl op :: reversed (escape source))
        | c =>
            if c < #" " then raise Syntax "non-printing ASCII character" else more (c :: reversed)
      val text = more []
    in
      (UTF8.app ignore text; text)
      handle UTF8.Invalid => raise Syntax "invalid UTF-8"
           | UTF8.Incomplete => raise Syntax "invalid UTF-8"
    end
end
