(* test: native *) (* test: no-stress *) (* test: runtime max-heap 8m *) (* test: whole *)
(* A top-level value lives only while code that can still run reaches it, wherever it is kept.
   Each walk would need several times the heap if the start of its stream stayed alive. *)
datatype stream = Cell of int * state ref
and state = Forced of stream | Delayed of unit -> stream
fun tail (Cell (_, state)) =
  case !state of Forced rest => rest | Delayed make => let val rest = make () in state := Forced rest; rest end
fun from n = Cell (n, ref (Delayed (fn () => from (n + 1))))
fun head (Cell (n, _)) = n
fun drop (stream, 0) = stream | drop (stream, count) = drop (tail stream, count - 1)
fun walk stream = print (Int.toString (head (drop (stream, 500000))) ^ "\n")
val zero = length (CommandLine.arguments ())

val cell = ref (from 1)
val table = Array.array (3, from 2)
val memoised =
  let val memo = ref NONE
  in fn () => case !memo of SOME stream => stream | NONE => let val stream = from 3 in memo := SOME stream; stream end
  end
exception Carrying of stream
val carried = Carrying (from 4)
val pair = (from 5, ref zero)
val stored = ref (from 6)
val kept = from 7

(* It calls itself, so that it stays a function, and runs in the middle of its own body. *)
fun main depth =
  if depth > 0 then (main (depth - 1); main (depth - 2))
  else
    ( walk (!cell)
    ; walk (Array.sub (table, 1))
    ; walk (memoised ())
    ; (raise carried) handle Carrying stream => walk stream
    ; walk (#1 pair)
    ; print (Int.toString (head kept) ^ "\n")
    )
val () = main zero

(* A loop's parameter, captured by a function. *)
fun skip (count, stream) =
  if count > 0 then skip (count - 1, tail stream)
  else let fun visit depth = if depth > 0 then (visit (depth - 1); visit (depth - 2)) else walk stream in visit zero end
val () = skip (zero + 2, from 6)

(* An escaping function holds a value for as long as it is held itself, and no longer. *)
val tasks = let val held = from 9 in ref [fn () => held, fn () => from 0] end
val () = walk (from 10)
val () = walk (case !tasks of task :: others => (tasks := others; task ()) | [] => from 0)
val () = print (Int.toString (head (!stored) + head (hd (!tasks) ())) ^ "\n")

(* A function that is only ever given one argument must not come to hold it. *)
val first = from 11
fun give () = first
val users = ref [fn get => walk (get ()), fn get => print (Int.toString (head (get ())) ^ "\n")]
val () = hd (!users) give
val () = print (Int.toString (length (!users)) ^ "\n")

(* Nor may a partial application hold an argument that the function ignores. *)
fun ignoring (_ : stream) count = if count > 0 then ignoring (from 0) (count - 1) + 1 else 0
val partial = let val stream = from 12 val later = ref [ignoring stream, fn n => n] in walk stream; later end
val () = print (Int.toString (hd (!partial) (zero + 3)) ^ "\n")
