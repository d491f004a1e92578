(* Runs an automaton on all its paths at once (Pike's method), so the time is the length of the text
   times the number of states, whatever the expression.

   The match is the longest of those that start earliest. Of the paths that give it, the one with
   the preferred choices supplies the groups. A group that took no part is left out of the tree, and
   one that was repeated has its last match. *)

functor Engine (val keepsGroups : bool val anchorsAtLines : bool) :> REGEXP_ENGINE =
struct
  open Automaton

  type regexp = automaton
  type 's match = {pos : 's, len : int} MatchTree.match_tree

  (* A match or a group that a path is within: where it began, and the groups that have ended in it,
     last first. *)
  datatype 's frame =
    Frame of {index : int, pos : 's, groups : (int * 's match) list, outer : 's frame option}

  fun enter (index, pos, outer) = Frame {index = index, pos = pos, groups = [], outer = outer}

  fun tree (Frame {index, pos, groups, ...}, now) =
    MatchTree.Match ({pos = pos, len = now - index}, rev (map #2 groups))

  fun leave (frame as Frame {outer = NONE, ...}, _, _) = frame
    | leave (frame as Frame {outer = SOME (Frame {index, pos, groups, outer}), ...}, group, now) =
        Frame
          { index = index, pos = pos, outer = outer
          , groups = (group, tree (frame, now)) :: List.filter (fn (g, _) => g <> group) groups }

  fun origin (Frame {outer = SOME outer, ...}) = origin outer
    | origin (Frame {index, ...}) = index

  (* The rule that matched, with its match and what follows. *)
  fun run ({states, start} : regexp, isSearch) getc source =
    let
      val visitedAt = Array.array (Vector.length states, ~1)
      val best = ref NONE

      (* `paths` are in order of preference, and have taken `index` characters. *)
      fun step (paths, index, source, isBegin) =
        let
          val next = getc source
          val isEnd = case next of NONE => true | SOME (c, _) => anchorsAtLines andalso c = #"\n"

          fun accept (rule, frame) =
            case !best of
              SOME {last, ...} => if last = index then () else record (rule, frame)
            | NONE => record (rule, frame)

          and record (rule, frame) =
            best := SOME {rule = rule, frame = frame, last = index, rest = source}

          fun visit (state, frame, survivors) =
            if Array.sub (visitedAt, state) = index then survivors
            else
              case (Array.update (visitedAt, state, index); Vector.sub (states, state)) of
                Take (set, after) =>
                  (case next of
                     SOME (c, _) =>
                       if BitArray.sub (set, ord c) then (after, frame) :: survivors else survivors
                   | NONE => survivors)
              | Choose choices =>
                  foldl (fn (choice, all) => visit (choice, frame, all)) survivors choices
              | AtBegin after => if isBegin then visit (after, frame, survivors) else survivors
              | AtEnd after => if isEnd then visit (after, frame, survivors) else survivors
              | Enter after => visit (after, enter (index, source, SOME frame), survivors)
              | Leave {group, next} => visit (next, leave (frame, group, index), survivors)
              | Accept rule => (accept (rule, frame); survivors)

          fun continue ((state, frame), survivors) =
            case !best of
              SOME {frame = found, ...} =>
                if origin frame > origin found then survivors else visit (state, frame, survivors)
            | NONE => visit (state, frame, survivors)

          fun isSearching () = isSearch andalso not (isSome (!best))
          val survivors = foldl continue [] paths
          val survivors =
            if index = 0 orelse isSearching () then
              visit (start, enter (index, source, NONE), survivors)
            else survivors
        in
          case next of
            SOME (c, rest) =>
              if null survivors andalso not (isSearching ()) then ()
              else step (rev survivors, index + 1, rest, anchorsAtLines andalso c = #"\n")
          | NONE => ()
        end
    in
      step ([], 0, source, true);
      Option.map (fn {rule, frame, last, rest} => (rule, (tree (frame, last), rest))) (!best)
    end

  fun compile syntax = build {rules = [syntax], keepsGroups = keepsGroups}
  fun find regexp getc = Option.map #2 o run (regexp, true) getc
  fun prefix regexp getc = Option.map #2 o run (regexp, false) getc

  fun match rules =
    let
      val (patterns, actions) = ListPair.unzip rules
      val (regexp, actions) = (build {rules = patterns, keepsGroups = keepsGroups}, vector actions)
      fun act (rule, (match, rest)) = (Vector.sub (actions, rule) match, rest)
    in
      fn getc => Option.map act o run (regexp, false) getc
    end
end
