signature UREF =
sig
  type 'a uref

  val uRef : 'a -> 'a uref
  val !! : 'a uref -> 'a
  val update : 'a uref * 'a -> unit
  val equal : 'a uref * 'a uref -> bool
  val unify : ('a * 'a -> 'a) -> 'a uref * 'a uref -> bool
  val union : 'a uref * 'a uref -> bool
  val link : 'a uref * 'a uref -> bool
end

(* Union-find, with union by rank and path compression. *)
structure URef : UREF =
struct
  datatype 'a state = Root of 'a * int | Child of 'a uref
  withtype 'a uref = 'a state ref

  fun uRef contents = ref (Root (contents, 0))

  (* The root of a cell's class, with its contents and rank. *)
  fun find cell =
    case !cell of
      Root (contents, rank) => (cell, contents, rank)
    | Child parent =>
        let val found as (root, _, _) = find parent
        in if root = parent then () else cell := Child root; found end

  fun !! cell = #2 (find cell)
  fun equal (one, other) = #1 (find one) = #1 (find other)
  fun update (cell, contents) =
    let val (root, _, rank) = find cell in root := Root (contents, rank) end

  fun link (one, other) =
    let
      val (a, _, rankA) = find one
      val (b, contents, rankB) = find other
    in
      if a = b then ()
      else if rankA > rankB then (b := Child a; a := Root (contents, rankA))
      else (a := Child b; b := Root (contents, Int.max (rankA + 1, rankB)));
      a <> b
    end

  val union = link

  (* `combine` may unify other cells, so the roots are found after it. *)
  fun unify combine (one, other) =
    let val contents = combine (!! one, !! other)
    in link (one, other) before update (one, contents) end
end

structure SimpleURef = URef
