(* test: native *)
(* Returning twice into the function that makes a sequence's elements gives a second sequence. *)

(* `make` calls its argument on 0 to 3. The call on 1 returns three times, and the first call on 2
   then returns again. `spoil` changes each result that can be changed, once it has been read. *)
fun trial (label, make, toList, spoil) =
  let
    val (atOne, atTwo, results) = (ref NONE, ref NONE, ref [])
    fun remember (cell, i) = MLton.Cont.callcc (fn k => (if isSome (!cell) then () else cell := SOME k; i))
    val result = make (fn 1 => remember (atOne, 1) | 2 => remember (atTwo, 2) | i => i)
    val fresh = toList result
    val () = spoil result
    val () = results := (result, fresh, toList result) :: !results
    fun show (result, fresh, later) =
      concat (map Int.toString fresh) ^ (if toList result = later then "" else " (changed)")
  in
    case length (!results) of
      1 => MLton.Cont.throw (valOf (!atOne), 7)
    | 2 => MLton.Cont.throw (valOf (!atOne), 8)
    | 3 => MLton.Cont.throw (valOf (!atTwo), 9)
    | _ => print (String.concatWith " " (label :: map show (rev (!results))) ^ "\n")
  end

val indices = Vector.tabulate (4, fn i => i)
fun vector (label, make) = trial (label, make, Vector.foldr op :: [], ignore)
fun array (label, make) = trial (label, make, Array.foldr op :: [], Array.modify (fn _ => 5))
fun text (label, make) = trial (label, fn f => make (chr o f o ord) "\000\001\002\003", map ord o explode, ignore)
fun grid (label, order, index) =
  trial (label, fn f => Array2.tabulate order (2, 2, f o index), rev o Array2.fold order op :: [], Array2.modify order (fn _ => 5))

val () = vector ("Vector.tabulate", fn f => Vector.tabulate (4, f))
val () = vector ("Vector.map", fn f => Vector.map f indices)
val () = vector ("Vector.mapi", fn f => Vector.mapi (f o #1) indices)
val () = vector ("VectorSlice.map", fn f => VectorSlice.map f (VectorSlice.full indices))
val () = vector ("Vector.unfoldi", fn f => #1 (MLton.Vector.unfoldi (4, 0, fn (_, n) => (f n, n + 1))))
val () = array ("Array.tabulate", fn f => Array.tabulate (4, f))
val () = array ("Array.unfoldi", fn f => #1 (MLton.Array.unfoldi (4, 0, fn (_, n) => (f n, n + 1))))
val () = text ("String.map", String.map)
val () = text ("String.translate", fn f => String.translate (str o f))
val () = grid ("RowMajor", Array2.RowMajor, fn (i, j) => 2 * i + j)
val () = grid ("ColMajor", Array2.ColMajor, fn (i, j) => 2 * j + i)
val () = trial ("RealVector", fn f => RealVector.tabulate (4, real o f), RealVector.foldr (fn (x, xs) => floor x :: xs) [], ignore)
val () = trial ("List.tabulate", fn f => List.tabulate (4, f), fn list => list, ignore)
