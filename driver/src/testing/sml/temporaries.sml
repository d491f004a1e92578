(* The compiler cannot know this. *)
val zero = length (CommandLine.arguments ())
fun start heading = print (heading ^ "\n")
fun show n = print (Int.toString n ^ "\n")

fun mix (x, hash) = (31 * hash + x) mod 1000003
fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()

(* Too many elements to be allocated inline, and enough for a mapping of their own. *)
fun few k = 33 + k mod 20
fun many k = 17000 + k mod 20

fun count (n, k) = if n = 0 then [] else n + k :: count (n - 1, k)
fun digits text = CharVector.foldl (fn (c, hash) => mix (ord c, hash)) 0 text
fun ends hash a = mix (hash (Array.sub (a, 0)), hash (Array.sub (a, Array.length a - 1)))
fun double (text, n) = if n = 0 then text else double (text ^ text, n - 1)
val line = double ("0123456789abcdef", 12 + zero)

datatype tree = Leaf | Node of tree * int * tree
fun insert (x, Leaf) = Node (Leaf, x, Leaf)
  | insert (x, Node (l, y, r)) = if x < y then Node (insert (x, l), y, r) else Node (l, y, insert (x, r))
fun weigh Leaf = 1
  | weigh (Node (l, x, r)) = mix (weigh l, mix (x, weigh r))

(* Takes the memory that has just been freed, so that a stale pointer finds something else. *)
fun churn k =
  let
    val (a, b, c) = (Array.array (few k, ~1), Array.array (many k, ~1), count (60, k))
  in
    if k < zero then churn (k + 1) + churn (k + 2)
    else Array.sub (a, zero) + Array.sub (b, zero) + List.last c
  end
