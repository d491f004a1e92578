(* test: annotation allowSuccessorML true *)
(* test: annotation nonexhaustiveBind ignore *)

(*) The extensions of Successor ML.

fun say words = print (String.concatWith " " words ^ "\n")
val int = Int.toString

datatype term = | Number of int | Add of term * term | Negate of term

fun | size (Number _) = 1
    | size (Negate inner | Add (inner, Number 0) | Add (Number 0, inner)) = 1 + size inner
    | size (Add (left, right)) = 1 + size left + size right
do say (map (int o size) [Add (Number 0, Negate (Number 1)), Add (Number 1, Number 2)])

fun sum #[] = 0 | sum #[x] = x | sum #[x, (0 | 1), z] = x + z | sum _ = ~1
do say (map (int o sum) [#[], #[4], #[1, 1, 2], #[1, 2, 3], #[1, 2]])

(* A vector that is written out is a value, so it is polymorphic. *)
val nothing = #[]
val (both, #[identity]) = ((nothing, nothing), #[fn x => x])
do say [int (sum (#1 both)), identity "same", int (identity (Vector.length (nothing : real vector)))]

(* Which alternative binds the polymorphic variable depends on a cell. *)
val cell = ref false
val ((ref true, pick, _) | (_, _, pick)) = (cell, fn (a, _) => a, fn (_, b) => b)
do cell := true
do say [pick ("first", "second"), int (pick (1, 2))]

val width = 1_000 and height = 0b101
val box = {width, height}
do (say [int (#width box * #height box), Word.toString 0wb1111_0000];)

signature TREE = sig datatype tree = Tree of forest withtype forest = tree list end
