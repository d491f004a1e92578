(* Vectors, arrays and their slices. *)

fun show label text = print (label ^ ": " ^ (text () handle e => "raises " ^ exnName e) ^ "\n")
fun list ns = "[" ^ String.concatWith "," (map Int.toString ns) ^ "]"
fun vector v = list (Vector.foldr op :: [] v)
fun array a = vector (Array.vector a)
fun digits () = Array.tabulate (6, fn i => i)
val huge = valOf Int.maxInt

val () = show "negative size" (fn () => array (Array.array (~1, 0)))
val () = show "huge size" (fn () => vector (Vector.tabulate (huge, fn _ => raise Fail "called")))
val () = show "update copies" (fn () =>
  let val v = Vector.fromList [1, 2] in vector (Vector.update (v, 1, 9)) ^ vector v end)
val () = show "concat" (fn () => vector (Vector.concat (map Vector.fromList [[1], [], [2, 3]])))
val () = show "empty arrays differ" (fn () =>
  Bool.toString (Array.fromList ([] : int list) = Array.fromList []))
val () = show "vectors are values" (fn () =>
  Bool.toString (Vector.fromList [1, 2] = Vector.tabulate (2, fn i => i + 1)))
val () = show "modifyi" (fn () => let val a = digits () in Array.modifyi op * a; array a end)
val () = show "foldri" (fn () =>
  list (Array.foldri (fn (i, n, rest) => i + n :: rest) [] (digits ())))
val () = show "findi" (fn () => list [#1 (valOf (Array.findi (fn (_, n) => n > 3) (digits ())))])

fun copy (from, count, to) =
  let val a = digits ()
  in ArraySlice.copy {src = ArraySlice.slice (a, from, SOME count), dst = a, di = to}; array a
  end

val () = show "copy up over itself" (fn () => copy (0, 4, 2))
val () = show "copy down over itself" (fn () => copy (2, 4, 0))
val () = show "copy nothing to the end" (fn () => copy (0, 0, 6))
val () = show "copy past the end" (fn () => copy (0, 4, 3))
val () = show "copy to a huge index" (fn () => copy (0, 4, huge))
val () = show "a huge slice" (fn () => copy (1, huge, 0))

val middle = VectorSlice.slice (Array.vector (digits ()), 2, SOME 3)

val () = show "a slice counts from zero" (fn () =>
  vector (VectorSlice.mapi (fn (i, n) => 10 * i + n) middle))
val () = show "a slice ends" (fn () => list [VectorSlice.sub (middle, 3)])
val () = show "subslice" (fn () =>
  let val (_, i, n) = VectorSlice.base (VectorSlice.subslice (middle, 1, NONE)) in list [i, n] end)
val () = show "concat slices" (fn () => vector (VectorSlice.concat [middle, middle]))
val () = show "modify a slice" (fn () =>
  let val a = digits () in ArraySlice.modify ~ (ArraySlice.slice (a, 4, NONE)); array a end)
