(* `Debug.show` follows a value's type, wherever that comes from. *)
fun say text = print (text ^ "\n")
fun see value = say (Debug.show value)

datatype 'a tree = Leaf | Node of 'a tree * 'a * 'a tree
val () = see (Node (Leaf, "a", Leaf), [2, 1], {a = 1}, ref 3, fn x => x + 1, ())
val () = see (SOME (SOME ~3), NONE : int option, [[], [true]], LESS, {1 = #"\n"}, {2 = 0, b = (), 1 = 0})
val () = see (0wxFF : Word8.word, ~5 : Int8.int, ~1 : Int31.int, 0wxFFFFFFFFFFFFFFFF : Word64.word, IntInf.pow (~10, 25))
val () = see [1.0, 0.1, ~0.0, 100.0, 123.456, 1E~5, 1.5E~7, 1E15, 1E16, 1.0 / 0.0, ~1.0 / 0.0, 0.0 / 0.0]
val () = see (0.1 : Real32.real, "\"\\\t\^A\127\200", #"a", "a\u0100" : WideString.string)
val () = see (Vector.fromList [1, 2], Array.array (2, "x"), Array.fromList ([] : int list), Byte.stringToBytes "a")

datatype shape = Dot of unit | Box of {width : int, label : string} | Pair of int * int | Same of shape
type pair = int * int
datatype named = Named of pair
val () = see [Dot (), Box {width = 1, label = "l"}, Same (Pair (1, 2))]
val () = see (Named (1, 2))

(* Polymorphic code, to any depth. *)
fun twice x = Debug.show (x, [x])
fun even (0, x) = twice (SOME x) | even (n, x) = odd (n - 1, x)
and odd (0, x) = twice x | odd (n, x) = even (n - 1, x)
fun outer x = let fun inner y = Debug.show (x, y) in inner 1 ^ inner "s" end
fun boxed (x : 'a) = let datatype box = Boxed of 'a in Debug.show (Boxed x) end
val alias = twice
val (first, second) = (fn x => Debug.show x, twice)
val mixed = (Debug.show : int -> string, fn x => x)
val () = app say [even (2, #"c"), odd (2, 1.5), outer true, boxed [0w1], alias 1, first "f", second (), #1 mixed 7]
val () = say (String.concat (map Debug.show [SOME 1, NONE]))

(* Modules. *)
functor Show (type t val sample : t) = struct val text = Debug.show [sample] end
structure Shown = Show (type t = char * word val sample = (#"x", 0w10))
structure Hidden :> sig type t type 'a u val t : t val u : int u val show : t -> string end =
  struct type t = int type 'a u = 'a list val t = 4 val u = [1] fun show (x : t) = Debug.show x end
datatype wraps = Wraps of Hidden.t
val () = app say [Shown.text, Debug.show (Hidden.t, SOME Hidden.u, Wraps Hidden.t, Time.zeroTime), Hidden.show Hidden.t]

(* Exceptions. *)
exception Bad of string * int and Nested of exn and Measure of real
fun generic (x : 'a) = let exception Local of 'a in (Debug.show x; Local x) end
fun silent (x : 'a) = let exception Local of 'a * int in Local (x, 1) end
val () = see [Bad ("a.txt", 1), Nested (Fail "x"), Nested Div, Measure 2.5, generic [1], silent 0]
val () = (raise Bad ("b", 2)) handle e => see e

(* What is long, deep, cyclic or not regular is cut short. *)
fun isCut text = say (Bool.toString (size (concat (String.tokens Char.isSpace text)) < 15000 andalso String.isSubstring "..." text))
datatype ring = Ring of ring option ref
datatype 'a nest = Flat of 'a | Nest of ('a * 'a) nest
fun full 0 = Leaf | full n = let val half = full (n - 1) in Node (half, n, half) end
val ring = let val cell = ref NONE in cell := SOME (Ring cell); Ring cell end
val () = app isCut
  [ Debug.show (List.tabulate (1000, fn i => i)), Debug.show (Array.array (1000, 0)), Debug.show ring
  , Debug.show (full 60), Debug.show (CharVector.tabulate (3000, fn _ => #"a")) ]
val () = see (Nest (Nest (Flat ((1, 2), (3, 4)))))

val () = say (PolyML.makestring (PolyML.print [1] @ [2]))
