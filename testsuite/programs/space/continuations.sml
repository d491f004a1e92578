(* test: native *) (* test: no-stress *) (* test: runtime max-heap 8m *) (* test: whole *)
(* Frames in the heap hold the top-level values that they will read, and no others. *)
datatype stream = Cell of int * state ref
and state = Forced of stream | Delayed of unit -> stream
fun tail (Cell (_, state)) =
  case !state of Forced rest => rest | Delayed make => let val rest = make () in state := Forced rest; rest end
fun from n = Cell (n, ref (Delayed (fn () => from (n + 1))))
fun head (Cell (n, _)) = n
fun drop (stream, 0) = stream | drop (stream, count) = drop (tail stream, count - 1)
fun walk stream = print (Int.toString (head (drop (stream, 500000))) ^ "\n")
val zero = length (CommandLine.arguments ())
structure Cont = MLton.Cont
structure Thread = MLton.Thread

val early = from 1
val words = ref (List.tabulate (zero + 3, Int.toString))
val letters = List.tabulate (zero + 3, fn i => str (chr (97 + i)))
val again : unit Cont.t option ref = ref NONE
val rounds = ref 0

fun escape 0 = 0
  | escape n = Cont.callcc (fn k => if n > 2 then Cont.throw (k, 1) else 2) + escape (n - 1)

(* Only the waiting thread can still read `letters`. *)
val waiting : unit Thread.t option ref = ref NONE
fun other back =
  ( Thread.switch (fn self => (waiting := SOME self; Thread.prepare (back, ())))
  ; print (concat letters ^ "\n")
  ; OS.Process.exit OS.Process.success
  )

fun main depth =
  if depth > 0 then (main (depth - 1); main (depth - 2))
  else
    ( print (Int.toString (escape 4) ^ "\n")
    ; Thread.switch (fn self => Thread.prepare (Thread.new other, self))
    ; walk early
      (* Only the continuation can still read `words`. *)
    ; Cont.callcc (fn k => again := SOME k)
    ; print (concat (!words) ^ "\n")
    ; walk (from 2)
    ; rounds := !rounds + 1
    ; if !rounds < 2 then Cont.throw (valOf (!again), ()) else ()
    )
val () = main zero
val late = from 3
fun finish depth = if depth > 0 then (finish (depth - 1); finish (depth - 2)) else walk late
val () = finish zero
val () = Thread.switch (fn _ => Thread.prepare (valOf (!waiting), ()))
