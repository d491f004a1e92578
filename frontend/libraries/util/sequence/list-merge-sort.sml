signature LIST_SORT =
sig
  val sort : ('a * 'a -> bool) -> 'a list -> 'a list
  val uniqueSort : ('a * 'a -> order) -> 'a list -> 'a list
  val sorted : ('a * 'a -> bool) -> 'a list -> bool
end

(* A stable merge sort of the runs that the list already has. *)
structure ListMergeSort : LIST_SORT =
struct
  fun sorted greater list =
    let
      fun check (a :: (rest as b :: _)) = not (greater (a, b)) andalso check rest
        | check _ = true
    in
      check list
    end

  (* `compare (x, y)` has `x` from earlier in the list, and `y` is dropped if it is EQUAL. *)
  (*@inline*)
  fun mergeSort compare list =
    let
      (* A merge onto an accumulator reverses, so levels of `mergeUp` and `mergeDown` alternate. *)
      fun mergeUp (front as x :: xs, back as y :: ys, merged) =
            (case compare (x, y) of
               LESS => mergeUp (xs, back, x :: merged)
             | GREATER => mergeUp (front, ys, y :: merged)
             | EQUAL => mergeUp (xs, ys, x :: merged))
        | mergeUp ([], rest, merged) = List.revAppend (rest, merged)
        | mergeUp (rest, [], merged) = List.revAppend (rest, merged)

      fun mergeDown (front as x :: xs, back as y :: ys, merged) =
            (case compare (x, y) of
               LESS => mergeDown (front, ys, y :: merged)
             | GREATER => mergeDown (xs, back, x :: merged)
             | EQUAL => mergeDown (xs, ys, x :: merged))
        | mergeDown ([], rest, merged) = List.revAppend (rest, merged)
        | mergeDown (rest, [], merged) = List.revAppend (rest, merged)

      fun rising (last, run, list as x :: rest) =
            (case compare (last, x) of
               LESS => rising (x, last :: run, rest)
             | EQUAL => rising (last, run, rest)
             | GREATER => if null run then falling (x, [last], rest) else (rev (last :: run), list))
        | rising (last, run, []) = (rev (last :: run), [])

      and falling (last, run, list as x :: rest) =
            if compare (last, x) = GREATER then falling (x, last :: run, rest)
            else (last :: run, list)
        | falling (last, run, []) = (last :: run, [])

      (* Sorts the first 2^level runs, to ascend if `level` is even, and gives the rest of the list.
         Working depth first keeps the small merges in the cache. *)
      fun take (_, []) = ([], [])
        | take (0, x :: rest) = rising (x, [], rest)
        | take (level, list) = double (level, take (level - 1, list))

      and double (level, (front, list)) =
        let
          val (back, rest) = take (level - 1, list)
        in
          (if level mod 2 = 0 then mergeDown (front, back, []) else mergeUp (front, back, []), rest)
        end

      fun finish (level, (all, [])) = if level mod 2 = 0 then all else rev all
        | finish (level, part) = finish (level + 1, double (level + 1, part))
    in
      finish (0, take (0, list))
    end

  fun sort greater list =
    if sorted greater list then list
    else mergeSort (fn pair => if greater pair then GREATER else LESS) list

  fun uniqueSort compare list = mergeSort compare list
end
