(* Recursion under a constructor keeps the order of effects, and survives collections and raises. *)
datatype tree = Leaf | Left of tree * int | Right of string * tree | Both of tree * tree

fun upto (i, n) = if i > n then [] else i :: upto (i + 1, n)
fun twice [] = [] | twice (x :: xs) = x :: ~x :: twice xs
fun noisy [] = (print "end "; []) | noisy (x :: xs) = (print (Int.toString x ^ " "); x + 1) :: noisy xs
fun late [] = [] | late (x :: xs) = let val ys = late xs in print (Int.toString x ^ " "); x :: ys end
fun inverses [] = [] | inverses (x :: xs) = 60 div x :: inverses xs
fun grow (0, last) = last ()
  | grow (n, last) =
      case n mod 3 of
        0 => Left (grow (n - 1, last), n)
      | 1 => Right (Int.toString n, grow (n - 1, last))
      | _ => Both (Leaf, grow (n - 1, last))
fun draw Leaf = "."
  | draw (Left (t, n)) = "(" ^ draw t ^ Int.toString n ^ ")"
  | draw (Right (s, t)) = "[" ^ s ^ draw t ^ "]"
  | draw (Both (a, b)) = "{" ^ draw a ^ draw b ^ "}"

fun show xs = print (String.concatWith "," (map Int.toString xs) ^ "\n")
val () = show (twice (upto (1, 3)))
val () = show (noisy (upto (1, 3)))
val () = show (late (upto (1, 3)))
val () = show (inverses (upto (1, 4)))
val () = show (inverses (upto (~2, 2)) handle Div => [0])
val () = app (fn last => print (draw (grow (7, last)) ^ "\n")) [fn () => Leaf, fn () => grow (2, fn () => Leaf)]
val () = print (Int.toString (foldl op+ 0 (map abs (twice (upto (1, 2000))))) ^ "\n")
