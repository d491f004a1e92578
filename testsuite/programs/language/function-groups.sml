(* Functions that `and` joins are typed together, whether or not they call one another. *)
fun show n = print (Int.toString n ^ "\n")

(* `twice` leaves a type variable of `first` undetermined, and `count` all of them. *)
fun twice y = (first (y, []), first (y, []))
and count () = length (empty ()) + 1
and first (x, _) = x
and empty () = []
and even [] = true | even (_ :: rest) = odd rest
and odd [] = false | odd (_ :: rest) = even rest
val () = show (#1 (twice 1) + size (#2 (twice "ab")) + count () + first (10, [1.0]))
val () = show (if even [1.0, 2.0] andalso odd ["a"] then length (1.5 :: empty ()) else 0)

(* An explicit type variable belongs to them all, even one whose type lacks it. *)
fun keep (x : ''a) = [x]
and local' n =
  let datatype t = Empty | Full of ''a  exception Found of ''a
  in if Empty = Empty andalso null ([] : ''a list) then n else 0 end
val () = show (length (keep "a") + local' 2)

(* Inside a polymorphic function, with a record whose labels come later. *)
fun outer (z : 'z) =
  let
    val rec pick = fn record => (#a record, z)
    and again = fn record => let val inner = pick in #1 (inner record) end
    and other = fn x => (x, z)
  in again {a = 3, b = 1.0} + size (again {a = "four", b = ()}) + #1 (other 1) end
val () = show (outer () + outer 1.0)

(* A local datatype admits equality if what it compares does. *)
fun same (x : 'a, y : ''b) =
  let
    datatype t = Cell of 'a ref | Plain of ''b and u = Other of 'a * t
    fun member (item, list) = List.exists (fn other => other = item) list
    val cell = Cell (ref x)
  in member (cell, [Plain y, cell]) andalso not (member (cell, [Cell (ref x)])) andalso Plain y = Plain y end
val () = show (if same (fn x => x + 1, "y") andalso same (1.0, [1]) then 1 else 0)
