(* test: annotation nonexhaustiveBind ignore *)

(* Polymorphic values, patterns and local declarations. *)

fun say text = print (text ^ "\n")
val int = Int.toString

val (identity, swap, one) = (fn x => x, fn (a, b) => (b, a), 1)
val () = say (identity "a" ^ int (identity one) ^ #1 (swap (2.0, "b")))

val SOME twice :: _ = [SOME (fn x => [x, x])]
val () = say (concat (twice "c") ^ int (length (twice 1.0)))

val () = say (let val SOME f = NONE : ('a -> 'a) option in f "wrong" end handle Bind => "Bind")

(* The cell is read once, when the declaration is evaluated. *)
val cell = ref 1
val (ref seen, empty) = (cell, [])
val () = cell := 2
val () = say (int seen ^ concat ("d" :: empty) ^ int (length (1 :: empty)))

fun even [] = true | even (_ :: rest) = odd rest
and odd [] = false | odd (_ :: rest) = even rest
val () = say (Bool.toString (even ["a", "b"] andalso odd [1.0]))

(* Names for constructors, primitives and other values, at narrower types. *)
val wrap = SOME
val pairs : ('a * 'a) list -> int = length
val make = ref
val fetch : 'a list ref -> 'a list = !
val equal = op =
val () = say (valOf (wrap "e") ^ int (pairs [(1, 2)]) ^ concat (fetch (make ["f"])))
val () = say (Bool.toString (equal ([1], [1]) andalso not (equal ("a", "b"))))

fun outer (x : 'a) =
  let
    datatype 'b chain = End | Link of 'a * 'b * 'b chain
    fun last (Link (a, b, End)) = (a, b) | last (Link (_, _, rest)) = last rest | last End = raise Empty
    val link = fn b => Link (x, b, Link (x, b, End))
    val finish = last
  in
    (#1 (finish (link 1.0)), #2 (finish (link "g")))
  end
val () = say (int (#1 (outer 3)) ^ #1 (outer "h") ^ #2 (outer ()))

(* A flexible record is settled by its uses, even at two types. *)
val () =
  let fun name record = #name record
  in say (name {name = "i", age = 1} ^ int (name {name = 4, age = 2.0}))
  end

datatype 'a nest = Flat of 'a | Deeper of ('a * 'a) nest
val () = say (Bool.toString (Deeper (Flat (1, 2)) = Deeper (Flat (1, 2))))

(* Nothing determines the type of these elements. *)
val () = say (int (length []) ^ Bool.toString ([] = []))
