(* Burke and Fisher's repair of a syntax error. The mistake may lie before the token at which the
   parser stops, so each small edit is tried at each of the last few tokens, and the one after which
   the parser gets furthest is taken.

   Programs show the outcome to their users, so the thresholds, the order among equals and the
   wording are ML-Yacc's. *)
structure Repair =
struct
  datatype token = datatype Token.token

  (* What the parser makes of one more token. *)
  datatype 'stack step = Shifted of 'stack | Accepted of 'stack | Stuck

  (* How many tokens an edit may start at, counting the one at which the parser stopped. *)
  val window = 16

  (* How many tokens in a row may be deleted. *)
  val deletions = [1, 2, 3]

  (* How many tokens must parse from the offending one on, and how many if an edit adds a keyword,
     which can change the meaning of much that follows. *)
  val required = 3
  val requiredAfterKeyword = 6

  (* An edit at the front of a stream. The positions are for the message. *)
  type ('value, 'pos) edit =
    {removed : LrTable.term list, added : LrTable.term list, left : 'pos, right : 'pos,
     rest : ('value, 'pos) token Stream.stream}

  (* The edit that replaces `count` tokens with `added`, if `mayRemove` each, given its index. *)
  fun replace (stream, count, mayRemove, added) : ('value, 'pos) edit option =
    let
      val (TOKEN (_, (_, left, _)), _) = Stream.get stream
      fun remove (index, removed, right, rest) =
        if index = count then
          SOME {removed = rev removed, added = added, left = left, right = right, rest = rest}
        else
          let val (TOKEN (terminal, (_, _, right)), rest) = Stream.get rest
          in
            if mayRemove (index, terminal) then remove (index + 1, terminal :: removed, right, rest)
            else NONE
          end
    in
      remove (0, [], left, stream)
    end

  (* The edits to try at the front of a stream, in kinds, the most favoured first. *)
  fun kinds (terms, changes, noShift) =
    let
      fun any (_, terminal) = not (noShift terminal)
      fun change stream (from, to) =
        replace (stream, length from, fn (i, t) => t = List.nth (from, i) andalso any (i, t), to)
      fun each count stream = List.mapPartial (fn t => replace (stream, count, any, [t])) terms
      fun delete count stream = List.mapPartial (fn n => replace (stream, n, any, [])) [count]
    in
      (fn stream => List.mapPartial (change stream) changes) :: each 0 :: each 1
      :: map delete deletions
    end

  fun apply valueOf ({added, right, rest, ...} : ('value, 'pos) edit) =
    foldr (fn (t, rest) => Stream.cons (TOKEN (t, (valueOf t, right, right)), rest)) rest added

  fun describe show ({removed, added, ...} : ('value, 'pos) edit) =
    let fun names terminals = concat (map (fn terminal => " " ^ show terminal) terminals)
    in
      case (removed, added) of
        (_, []) => "deleting " ^ names removed
      | ([], _) => "inserting " ^ names added
      | _ => "replacing " ^ names removed ^ " with " ^ names added
    end

  (* How many tokens the parser shifts, up to `limit`, and whether it then accepts. *)
  fun trial step (stack, stream, limit) =
    let
      fun continue (stack, stream, count) =
        if count >= limit then (count, false)
        else
          let val (token, rest) = Stream.get stream
          in
            case step (stack, token) of
              Shifted stack => continue (stack, rest, count + 1)
            | Accepted _ => (count, true)
            | Stuck => (count, false)
          end
    in
      continue (stack, stream, 0)
    end

  (* `history` has the parser's stack and stream before each token, the offending one first. Reports
     the best edit, and gives the history up to it, which starts with the edited stream. *)
  fun repair (step, lookahead, history,
              {terms, preferred_change, is_keyword, noShift, errtermvalue, showTerminal, error}) =
    let
      (* The places to try, the earliest first, each with its distance from the offending token. *)
      fun places (distance, (stack, stream) :: earlier, later) =
            if distance = window then later
            else places (distance + 1, earlier, (distance, stack, stream, earlier) :: later)
        | places (_, [], later) = later

      fun consider (distance, stack, earlier) (edit as {removed, added, ...}, best as (record, _)) =
        let
          val stream = apply errtermvalue edit
          val approach = distance + length added - length removed
          val (shifted, accepts) = trial step (stack, stream, approach + lookahead + 1)
          val progress = shifted - approach
          (* To finish is better than any progress, but not by cutting the input short. *)
          val score = if accepts andalso progress >= required - 1 then lookahead + 2 else progress
          val least = if List.exists is_keyword added then requiredAfterKeyword else required
        in
          if score >= least andalso score > record then
            (score, SOME (edit, (stack, stream) :: earlier))
          else best
        end

      fun tryKind (edits, best) =
        foldl (fn ((distance, stack, stream, earlier), best) =>
                 foldl (consider (distance, stack, earlier)) best (edits stream))
          best (places (0, history, []))
    in
      case foldl tryKind (0, NONE) (kinds (terms, preferred_change, noShift)) of
        (_, NONE) => NONE
      | (_, SOME (edit as {left, right, ...}, history)) =>
          (error ("syntax error: " ^ describe showTerminal edit, left, right); SOME history)
    end
end
