(* The optimal string alignment distance: the fewest insertions, deletions, replacements and
   exchanges of neighbours, when nothing is edited twice. *)
structure EditDistance : sig val distance : string * string -> int end =
struct
  fun distance (a, b) =
    let
      fun same (i, j) = String.sub (a, i - 1) = String.sub (b, j - 1)
      fun newRow () = Array.tabulate (size b + 1, fn j => j)

      (* Row i has the distances from i characters of `a` to each prefix of `b`. *)
      fun fill (i, row, above, twoAbove) =
        let
          fun cell (0, _) = i
            | cell (j, _) =
                let
                  val gap = 1 + Int.min (Array.sub (above, j), Array.sub (row, j - 1))
                  val best =
                    Int.min (gap, Array.sub (above, j - 1) + (if same (i, j) then 0 else 1))
                in
                  if i > 1 andalso j > 1 andalso same (i, j - 1) andalso same (i - 1, j) then
                    Int.min (best, Array.sub (twoAbove, j - 2) + 1)
                  else best
                end
        in
          if i > size a then Array.sub (above, size b)
          else (Array.modifyi cell row; fill (i + 1, twoAbove, row, above))
        end
    in
      fill (1, newRow (), newRow (), newRow ())
    end
end
