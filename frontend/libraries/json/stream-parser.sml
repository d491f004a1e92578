structure JSONStreamParser :
sig
  include JSON_SOURCE

  type 'c callbacks =
    { null : 'c -> 'c, boolean : 'c * bool -> 'c, integer : 'c * IntInf.int -> 'c
    , float : 'c * real -> 'c, string : 'c * string -> 'c
    , startObject : 'c -> 'c, objectKey : 'c * string -> 'c, endObject : 'c -> 'c
    , startArray : 'c -> 'c, endArray : 'c -> 'c, error : 'c * string -> unit }

  val parse : 'c callbacks -> source * 'c -> 'c
  val parseFile : 'c callbacks -> string * 'c -> 'c
end =
struct
  open JSONLexer

  type 'c callbacks =
    { null : 'c -> 'c, boolean : 'c * bool -> 'c, integer : 'c * IntInf.int -> 'c
    , float : 'c * real -> 'c, string : 'c * string -> 'c
    , startObject : 'c -> 'c, objectKey : 'c * string -> 'c, endObject : 'c -> 'c
    , startArray : 'c -> 'c, endArray : 'c -> 'c, error : 'c * string -> unit }

  fun parse (on : 'c callbacks) (source as Source {line, isClosed, ...}, initial) =
    let
      val context = ref initial
      fun mark callback = context := callback (!context)
      fun give (callback, x) = context := callback (!context, x)
      fun literal text = expect (source, text, "invalid literal identifier")

      fun sequence (item, closer, kind) =
        let
          fun more () =
            if (item (); eatToken (source, #",")) then more ()
            else if eatToken (source, closer) then ()
            else raise Syntax ("invalid " ^ kind ^ " syntax; expected ',' or '" ^ str closer ^ "'")
        in
          if eatToken (source, closer) then () else more ()
        end

      fun require (c, what) =
        if eatToken (source, c) then ()
        else raise Syntax ("invalid object syntax; expected " ^ what)

      fun field () =
        let val key = (require (#"\"", "a key"); string source)
        in require (#":", "':'"); give (#objectKey on, key); value () end

      and value () =
        case start source of
          #"{" =>
            ( literal "{"; mark (#startObject on)
            ; sequence (field, #"}", "object"); mark (#endObject on) )
        | #"[" =>
            ( literal "["; mark (#startArray on)
            ; sequence (value, #"]", "array"); mark (#endArray on) )
        | #"\"" => (literal "\""; give (#string on, string source))
        | #"n" => (literal "null"; mark (#null on))
        | #"t" => (literal "true"; give (#boolean on, true))
        | #"f" => (literal "false"; give (#boolean on, false))
        | c =>
            if c = #"-" orelse Char.isDigit c then
              case number source of
                Integer n => give (#integer on, n)
              | Float x => give (#float on, x)
            else raise Syntax "invalid character"
    in
      (if !isClosed then raise Syntax "the source is closed" else value (); !context)
      handle Syntax reason =>
        let val message = concat ["Error at line ", Int.toString (!line), ": ", reason]
        in #error on (!context, message); raise Fail message end
    end

  fun parseFile on (path, initial) = withFile (path, fn source => parse on (source, initial))
end
