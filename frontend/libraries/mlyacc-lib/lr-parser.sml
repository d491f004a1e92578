(* The LR parser. Stacks and streams are persistent, so to remember where it has been, for the sake
   of `Repair`, costs one list cell for each token. *)
structure LrParser : LR_PARSER =
struct
  structure Stream = Stream
  structure LrTable = LrTable
  structure Token = Token
  datatype token = datatype Token.token

  exception ParseError

  fun top ((state, _) :: _) = state
    | top [] = raise Fail "LrParser: an action popped the initial state"

  fun parse {table, lexer, saction, arg, void, lookahead, ec as {error, showTerminal, ...}} =
    let
      fun step (stack, TOKEN (terminal, value as (_, left, _))) =
        let
          fun from (state, stack) =
            case LrTable.action table (state, terminal) of
              LrTable.SHIFT next => Repair.Shifted ((next, value) :: stack)
            | LrTable.REDUCE rule =>
                let
                  val (nonterminal, value, rest) = saction (rule, left, stack, arg)
                  val next = LrTable.goto table (top rest, nonterminal)
                in
                  from (next, (next, value) :: rest)
                end
            | LrTable.ACCEPT => Repair.Accepted stack
            | LrTable.ERROR => Repair.Stuck
        in
          from (top stack, stack)
        end

      (* `recent` has the stack and stream before each of the last `count` tokens, and `older` those
         of a window before them. Dropping a window at a time lets the input be collected. *)
      fun run (stack, stream, recent, count, older) =
        let
          val (token, rest) = Stream.get stream
          val recent = (stack, stream) :: recent
        in
          case step (stack, token) of
            Repair.Shifted stack =>
              if count < Repair.window then run (stack, rest, recent, count + 1, older)
              else run (stack, rest, [], 0, recent)
          | Repair.Accepted stack => (#1 (#2 (hd stack)), stream)
          | Repair.Stuck => recover (token, recent @ older)
        end

      (* Without lookahead the input may be a person, and nothing more must be read. *)
      and recover (TOKEN (terminal, (_, left, right)), history) =
        case if lookahead > 0 then Repair.repair (step, lookahead, history, ec) else NONE of
          SOME ((stack, stream) :: earlier) => run (stack, stream, [], 0, earlier)
        | _ =>
            (error ("syntax error found at " ^ showTerminal terminal, left, right); raise ParseError)

      val (TOKEN (_, (_, start, _)), _) = Stream.get lexer
    in
      run ([(LrTable.initialState table, (void, start, start))], lexer, [], 0, [])
    end
end
