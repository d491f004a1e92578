(* Traversals of a list that also give each element's index. *)

structure IndexedLists =
struct
  fun foldli f seed list =
    #2 (foldl (fn (x, (i, result)) => (i + 1, f (i, x, result))) (0, seed) list)

  fun foldri f seed list =
    #2 (foldr (fn (x, (i, result)) => (i - 1, f (i, x, result))) (length list - 1, seed) list)

  fun appi f = foldli (fn (i, x, ()) => f (i, x)) ()
  fun revMapi f = foldli (fn (i, x, ys) => f (i, x) :: ys) []
  fun revMapPartiali f =
    foldli (fn (i, x, ys) => case f (i, x) of SOME y => y :: ys | NONE => ys) []
  fun mapi f = rev o revMapi f
  fun mapPartiali f = rev o revMapPartiali f
  fun concatMapi f = List.concat o mapi f

  fun findi test list =
    let
      fun from (_, []) = NONE
        | from (i, x :: rest) = if test (i, x) then SOME (i, x) else from (i + 1, rest)
    in
      from (0, list)
    end
end
