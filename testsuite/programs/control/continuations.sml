(* test: whole *)
structure C = MLton.Cont
fun say text = print (text ^ "\n")
fun show list = say (String.concatWith " " (map Int.toString list))

(* Returning, and escaping through frames that have handlers. *)
val () = show [C.callcc (fn _ => 1), C.callcc (fn k => 1 + (C.throw (k, 2) handle _ => 0))]

(* A continuation keeps its handler, even after the handler's own expression has finished. *)
val saved : int C.t option ref = ref NONE
val visits = ref 0
val () = show [100 div C.callcc (fn k => (saved := SOME k; 5))] handle Div => say "Div"
val () = visits := !visits + 1
val () =
  case !visits of
    1 => C.throw (valOf (!saved), 0)
  | 2 => C.throw' (valOf (!saved), fn () => raise Div)
  | 3 => C.throw (C.prepend (valOf (!saved), size), "four")
  | _ => ()

(* Each run of a top-level binding makes a value of its own, and a ref is shared by all. *)
val again : int C.t option ref = ref NONE
val readers : (unit -> int) list ref = ref []
val round = C.callcc (fn k => (again := SOME k; 1))
val cell = ref (10 * round)
val () = readers := (fn () => !cell + round) :: !readers
val () = if round < 3 then C.throw (valOf (!again), round + 1) else ()
val () = show (map (fn read => read ()) (!readers))

fun countReturns () =
  let
    val (count, back) = (ref 0, ref NONE)
    val () = C.callcc (fn k => back := SOME k)
  in
    count := !count + 1;
    if !count < 5 then C.throw (valOf (!back), ()) else !count
  end
val () = show [countReturns ()]

(* Backtracking into the middle of a list that is being built leaves earlier results alone. *)
fun allChoices options =
  let
    val (pending, results) = (ref [], ref [])
    fun choose (first, second) = C.callcc (fn k => (pending := (k, second) :: !pending; first))
    fun pick [] = []
      | pick (pair :: rest) = choose pair :: pick rest
    val picked = pick options
  in
    results := picked :: !results;
    case !pending of [] => rev (!results) | (k, value) :: rest => (pending := rest; C.throw (k, value))
  end
val () = app show (allChoices [(1, 2), (3, 4)])

(* Frames come back with their reals, their pointers and their handlers. *)
exception Depth of int
fun descend (0, bottom) = bottom ()
  | descend (n, bottom) =
      let val (half, name) = (real n / 2.0, Int.toString n)
      in
        if n mod 7 = 0 then descend (n - 1, bottom) handle Depth d => if d < n then raise Depth (d + 9) else n
        else descend (n - 1, bottom) + floor half + size name
      end
val () = show [descend (300, fn () => C.callcc (fn _ => 0)), descend (300, fn () => 0)]
val () = show [descend (300, fn () => C.callcc (fn _ => raise Depth 0)), descend (300, fn () => raise Depth 0)]

val () = OS.Process.atExit (fn () => say "at exit")
val () = SMLofNJ.Cont.throw (SMLofNJ.Cont.isolate say) "isolated" handle _ => say "handled"
val () = say "not reached"
