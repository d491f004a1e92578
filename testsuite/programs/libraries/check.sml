(* What the tests of the libraries share. A check is silent unless it fails. *)

val passed = ref 0
fun say text = print (text ^ "\n")
fun check name holds = if holds then passed := !passed + 1 else say ("FAILED: " ^ name)
fun equal name (actual, expected) = check name (actual = expected)
fun raised f = (ignore (f ()); "nothing") handle error => exnName error
fun report name = (say (name ^ ": " ^ Int.toString (!passed) ^ " checks"); passed := 0)

local
  val state : Word64.word ref = ref 0w1
in
  fun below limit =
    ( state := !state * 0w6364136223846793005 + 0w1442695040888963407
    ; Word64.toInt (Word64.>> (!state, 0w40)) mod limit )
end

fun upTo count = List.tabulate (count, fn i => i)
fun times (count, f) = app (fn _ => f ()) (upTo count)
fun randomList (longest, limit) = List.tabulate (below (longest + 1), fn _ => below limit)
fun has list x = List.exists (fn y => y = x) list
fun isOdd n = n mod 2 = 1
val ints = String.concatWith " " o map Int.toString

(* The model of every sort. It is stable. *)
fun insertionSort key list =
  let
    fun insert (x, y :: rest) =
      if key x <= (key y : int) then x :: y :: rest else y :: insert (x, rest)
      | insert (x, []) = [x]
  in
    foldr insert [] list
  end

(* The arguments that `traverse` gives its function, in order. *)
fun visited traverse =
  let val seen = ref [] in traverse (fn x => seen := x :: !seen); rev (!seen) end
