signature GET_OPT =
sig
  datatype 'a arg_order = RequireOrder | Permute | ReturnInOrder of string -> 'a

  datatype 'a arg_descr =
    NoArg of unit -> 'a
  | ReqArg of (string -> 'a) * string
  | OptArg of (string option -> 'a) * string

  type 'a opt_descr = {short : string, long : string list, desc : 'a arg_descr, help : string}

  val usageInfo : {header : string, options : 'a opt_descr list} -> string
  val getOpt :
    {argOrder : 'a arg_order, options : 'a opt_descr list, errFn : string -> unit}
    -> string list -> 'a list * string list
end

structure GetOpt :> GET_OPT =
struct
  datatype 'a arg_order = RequireOrder | Permute | ReturnInOrder of string -> 'a

  datatype 'a arg_descr =
    NoArg of unit -> 'a
  | ReqArg of (string -> 'a) * string
  | OptArg of (string option -> 'a) * string

  type 'a opt_descr = {short : string, long : string list, desc : 'a arg_descr, help : string}

  fun usageInfo {header, options : 'a opt_descr list} =
    let
      fun rows {short, long, desc, help} =
        let
          val (afterShort, afterLong) =
            case desc of
              NoArg _ => ("", "")
            | ReqArg (_, name) => (" " ^ name, "=" ^ name)
            | OptArg (_, name) => ("[" ^ name ^ "]", "[=" ^ name ^ "]")
          fun column (dashes, names, after) =
            String.concatWith ", " (map (fn name => dashes ^ name ^ after) names)
          val letters = map str (explode short)
          val lines = String.fields (fn c => c = #"\n") help
        in
          (column ("-", letters, afterShort), column ("--", long, afterLong), hd lines)
          :: map (fn line => ("", "", line)) (tl lines)
        end

      val table = List.concat (map rows options)
      fun padded column =
        let val width = foldl (fn (row, width) => Int.max (size (column row), width)) 0 table
        in StringCvt.padRight #" " width o column end
      val (short, long) = (padded #1, padded #2)
      fun line row = concat ["  ", short row, "  ", long row, "  ", #3 row, "\n"]
    in
      concat (header :: "\n" :: map line table)
    end

  datatype 'a reading = Parsed of 'a * string list | Refused of string list

  (* Reads one option. `attached` is the text after its name, and `rest` the later arguments. *)
  fun apply {name, candidates : 'a opt_descr list, attached, rest, onExtra} =
    case (map #desc candidates, attached, rest) of
      ([], _, _) => Refused ["unrecognized option `", name, "'"]
    | ([NoArg make], NONE, _) => Parsed (make (), rest)
    | ([NoArg make], SOME extra, _) => onExtra (make, extra)
    | ([OptArg (make, _)], _, _) => Parsed (make attached, rest)
    | ([ReqArg (make, _)], SOME value, _) => Parsed (make value, rest)
    | ([ReqArg (make, _)], NONE, value :: rest) => Parsed (make value, rest)
    | ([ReqArg (_, what)], NONE, []) => Refused ["option `", name, "' requires an argument ", what]
    | _ =>
        let val header = "option `" ^ name ^ "' is ambiguous; could be one of:"
        in Refused [usageInfo {header = header, options = candidates}] end

  fun long (options : 'a opt_descr list, argument, rest) =
    let
      val (name, value) =
        Substring.splitl (fn c => c <> #"=") (Substring.extract (argument, 2, NONE))
      val name = Substring.string name
      fun having test = List.filter (List.exists test o #long) options
    in
      apply
        { name = "--" ^ name
        , candidates =
            case having (fn known => known = name) of
              [] => having (String.isPrefix name)
            | exact => exact
        , attached = Option.map (Substring.string o #2) (Substring.getc value)
        , rest = rest
        , onExtra = fn _ => Refused ["option `--", name, "' does not allow an argument"] }
    end

  fun short (options : 'a opt_descr list, argument, rest) =
    apply
      { name = String.substring (argument, 0, 2)
      , candidates =
          List.filter (fn {short, ...} => Char.contains short (String.sub (argument, 1))) options
      , attached = if size argument > 2 then SOME (String.extract (argument, 2, NONE)) else NONE
      , rest = rest
      , onExtra = fn (make, letters) => Parsed (make (), "-" ^ letters :: rest) }

  fun option (place as (_, argument, _)) =
    if String.isPrefix "--" argument then long place else short place

  (* An argument that is in error is reported, and stays among those that are no options. *)
  fun getOpt {argOrder, options, errFn} arguments =
    let
      fun plain (argument, (results, others)) =
        case argOrder of
          ReturnInOrder wrap => (wrap argument :: results, others)
        | _ => (results, argument :: others)

      fun finish (arguments, state) =
        let val (results, others) = foldl plain state arguments in (rev results, rev others) end

      fun read ([], state) = finish ([], state)
        | read (arguments as argument :: rest, state as (results, others)) =
            if argument = "--" then finish (arguments, state)
            else if size argument > 1 andalso String.isPrefix "-" argument then
              case option (options, argument, rest) of
                Parsed (result, rest) => read (rest, (result :: results, others))
              | Refused why => (errFn (concat why); read (rest, (results, argument :: others)))
            else
              case argOrder of
                RequireOrder => finish (arguments, state)
              | _ => read (rest, plain (argument, state))
    in
      read (arguments, ([], []))
    end
end
