structure JSONParser :
sig
  include JSON_SOURCE

  val parse : source -> JSON.value
  val parseFile : string -> JSON.value
end =
struct
  open JSON JSONSource

  (* Where the next value goes. The lists have what came before it, last first. *)
  datatype place =
    Whole
  | Element of value list * place
  | Key of (string * value) list * place
  | Field of string * (string * value) list * place
  | Done of value

  fun misplaced () = raise LibBase.Impossible "the events of a JSON value are out of order"

  fun put (Whole, value) = Done value
    | put (Element (values, outer), value) = Element (value :: values, outer)
    | put (Field (key, fields, outer), value) = Key ((key, value) :: fields, outer)
    | put _ = misplaced ()

  fun scalar make (place, x) = put (place, make x)

  fun parse source =
    case
      JSONStreamParser.parse
        { null = fn place => put (place, NULL)
        , boolean = scalar BOOL, integer = scalar INT, float = scalar FLOAT, string = scalar STRING
        , startObject = fn place => Key ([], place)
        , objectKey =
            fn (Key (fields, outer), key) => Field (key, fields, outer) | _ => misplaced ()
        , endObject = fn Key (fields, outer) => put (outer, OBJECT (rev fields)) | _ => misplaced ()
        , startArray = fn place => Element ([], place)
        , endArray =
            fn Element (values, outer) => put (outer, ARRAY (rev values)) | _ => misplaced ()
        , error = ignore }
        (source, Whole)
    of
      Done value => value
    | _ => misplaced ()

  fun parseFile path = withFile (path, parse)
end
