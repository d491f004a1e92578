(* Overloading, equality and fixity. *)

fun say words = print (String.concatWith " " words ^ "\n")
fun truths tests = say [implode (map (fn true => #"T" | false => #"F") tests)]

val () = say (map Int.toString [~7 div 2, ~7 mod 2, 7 div ~2, abs ~3, ~ 3, 0x1F, 2 + 3 * 4 - 1])
val () = say (map Word8.toString [0w200 + 0w100, 0w1 - 0w2, 0w200 div 0w3, 0w200 mod 0w7, ~ 0w1])
val () = say (map Real.toString [1.5 * 2E1 + 0.5, 1.0 / 4.0, abs ~0.5, ~ 25e~2])
val () = say [IntInf.toString (99999999999999999999 * 10 div 3), Real32.toString (0.5 + 0.25)]
val () = say [Int31.toString (1073741823 + 1) handle Overflow => "Overflow", Word31.toString (0w0 - 0w1)]

(* Words and characters are unsigned, and a NaN is unordered. *)
val () = truths [(0w200 : Word8.word) > 0w100, #"\200" > #"a", "\200" > "a", "a" < "ab", "b" <= "b"]
val nan = 0.0 / 0.0
val () = truths [nan < 1.0, nan >= 1.0, nan > 1.0, nan <= 1.0, not (nan < 1.0)]

(* A later use in the same declaration decides the type. *)
val () = let fun double x = x + x in say [Real.toString (double 1.25)] end
val () = say [Int.toString (foldl op * 1 [2, 3]), Bool.toString (ListPair.all op > ([2], [1]))]

datatype tree = Leaf | Node of {left : tree, label : string, cell : real ref}
val cell = ref 1.0
fun node cell = Node {left = Leaf, label = "a" ^ "b", cell = cell}
fun member x = List.exists (fn y => x = y)
val () = truths [node cell = node cell, node cell = node (ref 1.0), member Leaf [node cell, Leaf]]
val () = truths [Vector.fromList [1] = Vector.fromList [1], Array.fromList [1] = Array.fromList [1]]

infixr 6 -- infix 1 |>
fun a -- b = a - b
fun (x |> f) = f x
val () = say [10 -- 3 -- 2 |> Int.toString]
val () = let nonfix -- in say [Int.toString (-- (5, 1))] end
val () = say [Int.toString (op -- (9, 1) -- 1), String.toString "\u0041\065\^A\t\
                                                                 \end"]
