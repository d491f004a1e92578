(* test: runtime procs 4 force-steals *)
(* test: whole *)
structure P = MLton.Parallel
fun say text = print (text ^ "\n")
fun each f = ForkJoin.parfor 1 (0, 40) (fn i => List.app (fn j => f (5 * i + j)) [0, 1, 2, 3, 4])

fun change (cell, f) =
  let val old = !cell
  in if MLton.eq (P.compareAndSwap cell (old, f old), old) then () else change (cell, f)
  end

val (count, list, small, half) = (ref 0, ref [], ref (0w0 : Word8.word), ref (0w0 : Word16.word))
val (real, single, big, pair) = (ref 0.0, ref (0.0 : Real32.real), ref (IntInf.pow (2, 70)), ref (0, 0))
val slots = Array.array (3, 0)
val () = each (fn i =>
  ( ignore (P.fetchAndAdd count i)
  ; ignore (P.arrayFetchAndAdd (slots, i mod 3) 1)
  ; change (list, fn rest => i :: rest)
  ; change (small, fn n => n + 0w3)
  ; change (half, fn n => n + 0w700)
  ; change (real, fn x => x + 0.5)
  ; change (single, fn x => x + 0.25)
  ; change (big, fn n => n + 1)
  ; change (pair, fn (a, b) => (a + 1, b + 2))
  ))
val () = say (String.concatWith " " (map Int.toString
  [!count, length (!list), foldl op+ 0 (!list), #1 (!pair), #2 (!pair), Array.sub (slots, 0), Array.sub (slots, 2)]))
val () = say (String.concatWith " "
  [Word8.toString (!small), Word16.toString (!half), Real.toString (!real), Real32.toString (!single), IntInf.toString (!big)])

(* Exactly one task claims each slot. *)
val (owners, wins) = (Array.array (10, NONE), ref 0)
val () = each (fn i =>
  case P.arrayCompareAndSwap (owners, i mod 10) (NONE, SOME (Int.toString i)) of
    NONE => ignore (P.fetchAndAdd wins 1)
  | SOME _ => ())
val () = say (Int.toString (!wins))

(* Neither a ref in a record nor a small option may lose the identity that a swap compares. *)
val counters = Vector.tabulate (3, fn i => {name = Int.toString i, hits = ref 0})
val flags : Word8.word option array = Array.array (2, NONE)
fun raiseFlag i =
  let val old = Array.sub (flags, i)
  in
    case P.arrayCompareAndSwap (flags, i) (old, SOME (getOpt (old, 0w0) + 0w1)) of
      found => if found = old then () else raiseFlag i
  end
val () = each (fn i => (ignore (P.fetchAndAdd (#hits (Vector.sub (counters, i mod 3))) 1); raiseFlag (i mod 2)))
val () = Vector.app (fn {name, hits} => print (name ^ ":" ^ Int.toString (!hits) ^ " ")) counters
val () = say (Word8.toString (valOf (Array.sub (flags, 1))))

(* A record that a loop or a call gives back is the same record. *)
val origin = (1, 2)
(*@noinline*)
fun walk (point as (x, y), 0) = point | walk ((x, y), n) = walk ((y, x + y), n - 1)
(*@noinline*)
fun nearest n = if n = 0 then origin else (n, n)
val (point, zero) = (ref origin, length (CommandLine.arguments ()))
val () = say (Int.toString (#1 (nearest (zero + 1)) + #2 (nearest (zero + 2))))
val _ = P.compareAndSwap point (nearest zero, (3, zero))
val _ = P.compareAndSwap point (walk (!point, zero), (#1 (!point) + 4, 0))
val () = say (Int.toString (#1 (!point)))

val () = say ((P.arrayFetchAndAdd (slots, 3) 1; "none") handle Subscript => "Subscript")
val () = say ((P.fetchAndAdd (ref (valOf Int.maxInt)) 1; "none") handle Overflow => "Overflow")
val () = say (Int.toString P.numberOfProcessors ^ " " ^ Int.toString (P.processorNumber ()))
