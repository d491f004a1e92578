(* Signatures, sharing, opaque types and functors. *)

fun say text = print (text ^ "\n")

signature ORDERED = sig type t val compare : t * t -> order val show : t -> string end
signature SET = sig
  structure Key : ORDERED
  type set
  val empty : set
  val add : Key.t * set -> set
  val fold : (Key.t * 'a -> 'a) -> 'a -> set -> 'a
end

functor Set (Key : ORDERED) :> SET where type Key.t = Key.t = struct
  structure Key = Key
  datatype set = Leaf | Node of set * Key.t * set
  val empty = Leaf
  fun add (x, Leaf) = Node (Leaf, x, Leaf)
    | add (x, node as Node (left, y, right)) =
        case Key.compare (x, y) of
          LESS => Node (add (x, left), y, right)
        | EQUAL => node
        | GREATER => Node (left, y, add (x, right))
  fun fold _ start Leaf = start
    | fold f start (Node (left, x, right)) = fold f (f (x, fold f start right)) left
end

functor Union (structure A : SET structure B : SET sharing A.Key = B.Key) = struct
  val () = say "applied"
  fun show (a, b) = concat (B.fold (fn (x, rest) => A.Key.show x :: rest) [] (A.fold B.add b a))
end

structure Reals = struct type t = real val compare = Real.compare val show = Real.toString end
structure One = Set (Reals) and Other = Set (Reals)
structure Both = Union (structure A = One structure B = Other)
val () = say (Both.show (foldl One.add One.empty [2.5, 0.5], Other.add (1.5, Other.empty)))

(* Each application has its own state, and sees the names of the place where it was declared. *)
val step = 1
functor Counter () = struct val count = ref 0 fun next () = (count := !count + step; !count) end
val step = 100
structure First = Counter () and Second = Counter ()
val () = say (concat (map Int.toString [First.next (), First.next (), Second.next ()]))

(* A signature may list constructors in another order, or turn one into a value. *)
structure Sealed :> sig
  datatype colour = Green | Red of int * int
  type hidden
  val Hidden : int -> hidden
  val first : string * int -> string
  eqtype key
  val key : int -> key
end = struct
  datatype colour = Red of int * int | Green
  datatype hidden = Hidden of int
  fun first (x, _) = x
  type key = int list
  fun key n = [n]
end
datatype colour = datatype Sealed.colour
val () = say (case Red (1, 2) of Green => "wrong" | Sealed.Red (_, n) => Sealed.first ("red", n))
val () = say (Bool.toString (Sealed.key 1 = Sealed.key 1 andalso Sealed.key 1 <> Sealed.key 2))

abstype queue = Queue of items withtype items = string list
with
  val none = Queue []
  fun put (Queue items, x) = Queue (x :: items)
  fun contents (Queue items) = concat (rev items)
end
val () = say (contents (put (put (none, "ab"), "stype")))

structure Outer = let structure Inner = struct val x = "x" val y = "y" end in struct open Inner val y = x end end
local open Outer in val () = say (x ^ y) end
