(* test: optimised *) (* test: runtime max-heap 24m *) (* test: whole *)
(* Nothing keeps alive what the program is done with. Each part would need far more than the heap. *)
datatype stream = Stream of int * (unit -> stream) ref

fun from n =
  let
    val rest = ref (fn () => raise Match)
  in
    rest := (fn () => let val s = from (n + 1) in rest := (fn () => s); s end);
    Stream (n, rest)
  end
fun nth (Stream (n, _), 0) = n | nth (Stream (_, rest), k) = nth (!rest (), k - 1)
fun say n = print (Int.toString n ^ "\n")

(* A top-level value is no root once its last use has started. *)
val naturals = from 0
val () = say (nth (naturals, 2000000))

(* A field does not keep its record alive, nor a running function its closure. *)
fun both (pair : stream * int) = let val (s, k) = pair val n = nth (s, 2000000) in n + k end
val tasks = ref [both]
fun later s k = fn () => nth (s, 2000000) + k
val thunks = ref [later (from 2) 20]
val () = say (hd (!tasks) (from 1, 10))
val () = say (let val thunk = hd (!thunks) in thunks := []; thunk () end)

(* A closure keeps only what it mentions, not what the function around it does. *)
fun keep big =
  let
    val head = hd big
    fun outer () = let fun inner () = head in if length big > 0 then inner else fn () => 0 end
  in
    outer
  end
val makers = ref [keep]
val kept = List.tabulate (200, fn i => hd (!makers) (List.tabulate (20000, fn j => i + j)) ())
val () = say (foldl (fn (f, total) => f () + total) 0 kept)

(* A ref that has been overwritten does not keep what it started with. *)
val cursor = ref (from 5)
fun advance 0 = () | advance k = (case !cursor of Stream (_, rest) => cursor := !rest (); advance (k - 1))
val () = (advance 2000000; say (nth (!cursor, 0)))

(* A stream is no root during the last call that walks it, however that call gets to it. *)
val evens = from 6
fun walk k = (say (nth (evens, k)); say (k div 2); say (k div 3); say (k div 5))
val walkers = ref [walk]
val () = (walk 10; hd (!walkers) 30; walkers := []; walk 3000000)
