(* Hindley-Milner type inference with levels and destructive unification. *)
datatype term = Var of int | Lambda of term | Apply of term * term | Let of term * term | Pair of term * term

datatype ty = Unknown of state ref | Bound of int | Arrow of ty * ty | Product of ty * ty
and state = Free of int | Solved of ty

exception Mismatch

fun head (Unknown (ref (Solved ty))) = head ty
  | head ty = ty

fun adjust (cell, level) ty =
  case head ty of
    Unknown (other as ref (Free depth)) =>
      if other = cell then raise Mismatch else other := Free (Int.min (level, depth))
  | Arrow (a, b) => (adjust (cell, level) a; adjust (cell, level) b)
  | Product (a, b) => (adjust (cell, level) a; adjust (cell, level) b)
  | _ => ()

fun unify (one, other) =
  case (head one, head other) of
    (Unknown (cell as ref (Free level)), ty) =>
      (case ty of
         Unknown same => if same = cell then () else (adjust (cell, level) ty; cell := Solved ty)
       | _ => (adjust (cell, level) ty; cell := Solved ty))
  | (ty, unknown as Unknown _) => unify (unknown, ty)
  | (Arrow (a, b), Arrow (c, d)) => (unify (a, c); unify (b, d))
  | (Product (a, b), Product (c, d)) => (unify (a, c); unify (b, d))
  | _ => raise Mismatch

fun mapLeaves f ty =
  case head ty of
    Arrow (a, b) => Arrow (mapLeaves f a, mapLeaves f b)
  | Product (a, b) => Product (mapLeaves f a, mapLeaves f b)
  | leaf => f leaf

fun fresh level = Unknown (ref (Free level))

fun generalise (level, ty) =
  let
    val count = ref 0
    fun bind (leaf as Unknown (cell as ref (Free depth))) =
          if depth <= level then leaf
          else (cell := Solved (Bound (!count)); count := !count + 1; head leaf)
      | bind leaf = leaf
    val body = mapLeaves bind ty
  in
    (!count, body)
  end

fun instantiate (level, (0, ty)) = ty
  | instantiate (level, (count, ty)) =
      let val unknowns = Vector.tabulate (count, fn _ => fresh level)
      in mapLeaves (fn Bound i => Vector.sub (unknowns, i) | leaf => leaf) ty
      end

fun infer (scope, level) =
  fn Var index => instantiate (level, List.nth (scope, index))
   | Lambda body =>
       let val argument = fresh level
       in Arrow (argument, infer ((0, argument) :: scope, level) body)
       end
   | Apply (f, x) =>
       let val result = fresh level
       in unify (infer (scope, level) f, Arrow (infer (scope, level) x, result)); result
       end
   | Let (bound, body) => infer (generalise (level, infer (scope, level + 1) bound) :: scope, level) body
   | Pair (a, b) => Product (infer (scope, level) a, infer (scope, level) b)

fun leaves ty =
  case head ty of
    Arrow (a, b) => leaves a + leaves b
  | Product (a, b) => leaves a + leaves b
  | _ => 1

(* Each binding uses the one before it twice, so its type is twice as large. *)
fun tower 0 = Var 0
  | tower n = Let (Pair (Apply (Lambda (Var 0), Var 0), Var 0), tower (n - 1))

fun main rounds =
  let
    val twice = Lambda (Lambda (Apply (Var 1, Apply (Var 1, Var 0))))
    val circular = Lambda (Apply (Var 0, Var 0))
    fun measure term = leaves (infer ([], 0) term) handle Mismatch => 1
    fun round (n, total) = total + measure (Let (twice, tower (n mod 13))) + measure circular
  in
    print (Int.toString (foldl round 0 (List.tabulate (rounds, fn n => n))) ^ "\n")
  end

val () = main 2000
