(* Thompson's construction of a nondeterministic automaton. A state is named by its index. *)

structure Automaton =
struct
  structure Syntax = RegExpSyntax

  datatype state =
    Take of BitArray.array * int
  | Choose of int list
  | AtBegin of int
  | AtEnd of int
  | Enter of int
  | Leave of {group : int, next : int}
  | Accept of int

  type automaton = {states : state vector, start : int}

  (* Intervals are unrolled, so a short expression can ask for any number of states. *)
  val stateLimit = 1000000

  (* Accepts with the index of the rule that matched. Choices are in order of preference: the
     earlier alternative, and the longer repetition. *)
  fun build {rules, keepsGroups} : automaton =
    let
      val states = DynamicArray.array (0, Choose [])
      val groups = ref 0

      fun add state =
        let
          val index = DynamicArray.bound states + 1
        in
          if index = stateLimit then raise Syntax.CannotCompile
          else (DynamicArray.update (states, index, state); index)
        end

      fun take set = fn next => add (Take (set, next))
      fun bits chars = BitArray.bits (Char.maxOrd + 1, map ord chars)
      fun repeat (count, f, x) = if count = 0 then x else repeat (count - 1, f, f x)

      fun loop body next =
        let val head = add (Choose [])
        in DynamicArray.update (states, head, Choose [body head, next]); head end

      (* A function that makes the states of one copy of the expression, given the state after it.
         All copies share their sets and the numbers of their groups. *)
      fun prepare syntax : int -> int =
        case syntax of
          Syntax.Char c => take (bits [c])
        | Syntax.MatchSet set => take (bits (Syntax.CharSet.toList set))
        | Syntax.NonmatchSet set => take (BitArray.notb (bits (Syntax.CharSet.toList set)))
        | Syntax.Begin => add o AtBegin
        | Syntax.End => add o AtEnd
        | Syntax.Concat [] => (fn next => add (Choose [next]))
        | Syntax.Concat parts => foldr op o (fn next => next) (map prepare parts)
        | Syntax.Alt parts =>
            let val parts = map prepare parts
            in fn next => add (Choose (map (fn part => part next) parts)) end
        | Syntax.Group body =>
            let
              val (group, body) = (!groups before groups := !groups + 1, prepare body)
              fun leave next = add (Leave {group = group, next = next})
            in
              if keepsGroups then add o Enter o body o leave else body
            end
        | Syntax.Interval (body, least, most) =>
            let
              val body = prepare body
              fun extra next =
                case most of
                  NONE => loop body next
                | SOME most =>
                    repeat (most - least, fn more => add (Choose [body more, next]), next)
            in
              if least < 0 orelse getOpt (most, least) < least then raise Syntax.CannotCompile
              else fn next => repeat (least, body, add (Choose [extra next]))
            end

      val starts = Vector.mapi (fn (i, rule) => prepare rule (add (Accept i))) (vector rules)
      val start = add (Choose (Vector.foldr op :: [] starts))
    in
      {states = DynamicArray.toVector states, start = start}
    end
end
