(* Oppen's algorithm ("Prettyprinting", 1980), which chooses line breaks in linear time and with one
   line of lookahead.

   What a box or a break does depends on its extent: the width of the box, or of all from the break
   to the end of the next one. Items wait in a queue until the extent of the first is known, or the
   waiting text fills the line, in which case that extent counts as endless. *)

structure Layout =
struct
  datatype indent = Abs of int | Rel of int

  (* When the breaks of a box become new lines: never, always, all of them if the box does not fit,
     each whose extent does not fit, or those and each that would move to the left. *)
  datatype mode = Never | Always | Together | AsNeeded | AsNeededOrLeft

  datatype item =
    Text of int * (unit -> unit)
  | Space of int
  | Break of {nsp : int, offset : int}
  | Newline
  | Open of mode * indent
  | Close

  (* `start` is the width of all earlier items. *)
  type entry = {item : item, start : int, extent : int option ref}

  type layout =
    { output : {space : int -> unit, newline : int -> unit}
    , lineWidth : int
    , maxIndent : int
    , waiting : entry Queue.queue
    , unmeasured : entry list ref
    , total : int ref
    , boxes : (mode * int) list ref
    , column : int ref
    , lineIndent : int ref
    , isLineEmpty : bool ref }

  fun new {output, lineWidth, maxIndent} : layout =
    { output = output, lineWidth = lineWidth, maxIndent = maxIndent, waiting = Queue.mkQueue ()
    , unmeasured = ref [], total = ref 0, boxes = ref [], column = ref 0, lineIndent = ref 0
    , isLineEmpty = ref true }

  fun widthOf (Text (width, _)) = width
    | widthOf (Space width) = width
    | widthOf (Break {nsp, ...}) = nsp
    | widthOf _ = 0

  fun emit (layout : layout) (item, extent) =
    let
      val {output, lineWidth, maxIndent, boxes, column, lineIndent, isLineEmpty, ...} = layout
      val (mode, margin) = case !boxes of box :: _ => box | [] => (AsNeeded, 0)
      fun fits () = case extent of SOME width => width <= lineWidth - !column | NONE => false

      fun space width = (column := !column + width; #space output width)

      fun newline offset =
        ( column := Int.max (0, Int.min (margin + offset, maxIndent))
        ; lineIndent := !column
        ; isLineEmpty := true
        ; #newline output (!column) )

      fun splits offset =
        case mode of
          Never => false
        | AsNeeded => not (fits ())
        | AsNeededOrLeft =>
            not (!isLineEmpty) andalso (not (fits ()) orelse !lineIndent > margin + offset)
        | _ => true
    in
      case item of
        Text (width, write) =>
          (column := !column + width; isLineEmpty := (!isLineEmpty andalso width = 0); write ())
      | Space width => space width
      | Break {nsp, offset} => if splits offset then newline offset else space nsp
      | Newline => newline 0
      | Open (inner, indent) =>
          (* A box that would start too far to the right starts on the next line. *)
          ( if !column > Int.max (maxIndent, margin) andalso mode <> Never then newline 0 else ()
          ; boxes :=
              ( if fits () andalso inner <> Always then Never else inner
              , case indent of Abs n => margin + n | Rel n => !column + n )
              :: !boxes )
      | Close => boxes := tl (!boxes)
    end

  (* Emits what is decided, or everything if `isFinal`. *)
  fun advance (layout as {waiting, total, lineWidth, column, ...} : layout, isFinal) =
    case Queue.peek waiting of
      NONE => (#unmeasured layout := []; total := 0)
    | SOME {item, start, extent} =>
        if isFinal orelse isSome (!extent) orelse !total - start >= lineWidth - !column then
          (ignore (Queue.dequeue waiting); emit layout (item, !extent); advance (layout, isFinal))
        else ()

  fun add (layout as {waiting, unmeasured, total, ...} : layout, item) =
    let
      val entry as {extent, ...} = {item = item, start = !total, extent = ref NONE}

      fun measure isWanted =
        case !unmeasured of
          {item, start, extent} :: outer =>
            if isWanted item then (extent := SOME (!total - start); unmeasured := outer) else ()
        | [] => ()
      fun endBreak () = measure (fn Break _ => true | _ => false)
    in
      Queue.enqueue (waiting, entry);
      total := !total + widthOf item;
      case item of
        Open _ => unmeasured := entry :: !unmeasured
      | Break _ => (endBreak (); unmeasured := entry :: !unmeasured)
      | Close => (extent := SOME 0; endBreak (); measure (fn Open _ => true | _ => false))
      | _ => (extent := SOME (widthOf item); advance (layout, false))
    end

  fun flush layout = advance (layout, true)

  fun describe ({waiting, boxes, column, ...} : layout) =
    concat
      [ "column ", Int.toString (!column), ", ", Int.toString (length (!boxes)), " boxes entered, "
      , Int.toString (Queue.length waiting), " items waiting\n" ]
end
