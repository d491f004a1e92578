(* The compiler cannot know this. *)
val zero = length (CommandLine.arguments ())

(* Observing values. *)
fun mix (hash : Word64.word, more) = Word64.xorb (hash * 0wx100000001B3 + 0w7, more)
fun hashBool truth : Word64.word = if truth then 0w1 else 0w2
fun hashString text = CharVector.foldl (fn (c, hash) => mix (hash, Word64.fromInt (ord c))) 0w3 text
fun hashBig n = Word64.fromLargeInt (n mod 18446744073709551557)
fun hashReal x =
  if Real.isNan x then 0w4
  else Word8Vector.foldl (fn (byte, hash) => mix (hash, Word8.toLarge byte)) 0w5 (PackRealBig.toBytes x)
fun hashOption hash value : Word64.word = case value of NONE => 0w6 | SOME x => mix (0w7, hash x)
fun hashList hash = foldl (fn (x, sum) => mix (sum, hash x)) 0w8
fun hashArray hash = Array.foldl (fn (x, sum) => mix (sum, hash x)) 0w9
fun hashVector hash = Vector.foldl (fn (x, sum) => mix (sum, hash x)) 0w10
fun hashNothing _ : Word64.word = 0w11
fun see hash = print (Word64.toString hash ^ "\n")
fun caught exn = print (exnName exn ^ "\n")

(* Bounds on what a loop could double. *)
fun clip text = if size text > 20 then String.substring (text, size text - 20, 20) else text
fun few values = if length values > 6 then List.drop (values, length values - 6) else values
fun tame n = IntInf.rem (n, 0x100000000000000000000000000000033)

(* Lazy streams. *)
datatype 'a stream = Cons of 'a * 'a suspension ref
and 'a suspension = Forced of 'a stream | Delayed of unit -> 'a stream
fun cons (x, rest) = Cons (x, ref (Delayed rest))
fun head (Cons (x, _)) = x
fun tail (Cons (_, ref (Forced rest))) = rest
  | tail (Cons (_, cell as ref (Delayed make))) = let val rest = make () in cell := Forced rest; rest end
fun iterate f x = cons (x, fn () => iterate f (f x))
fun mapStream f stream = cons (f (head stream), fn () => mapStream f (tail stream))
fun interleave (one, other) = cons (head one, fn () => interleave (other, tail one))
fun take (stream, n) = if n <= 1 then [head stream] else head stream :: take (tail stream, n - 1)
fun hashStream hash stream = hashList hash (take (stream, 3))

(* Threads, which take turns at each `yield`. *)
val running = ref 0
val started = ref 0
val ready : MLton.Thread.Runnable.t list ref = ref []
fun next () = hd (!ready) before ready := tl (!ready)
fun yield () =
  let val self = !running
  in
    MLton.Thread.switch (fn thread => (ready := !ready @ [MLton.Thread.prepare (thread, ())]; next ()));
    running := self
  end
fun parallel tasks =
  let
    val left = ref (length tasks)
    fun run task () =
      ( started := !started + 1
      ; running := !started
      ; task () handle exn => caught exn
      ; left := !left - 1
      ; MLton.Thread.switch (fn _ => next ())
      )
  in
    ready := !ready @ map (fn task => MLton.Thread.prepare (MLton.Thread.new (run task), ())) tasks;
    while !left > 0 do yield ()
  end

(* Continuations that may be kept. A program jumps only so often, and only within a thread. *)
type 'a label = ('a MLton.Cont.t * int) option
val jumps = ref 0
fun label body = MLton.Cont.callcc (fn k => body (SOME (k, !running)))
fun jump (NONE : 'a label, _) = ()
  | jump (SOME (k, owner), value) =
      if owner = !running andalso !jumps > 0 then (jumps := !jumps - 1; MLton.Cont.throw (k, value)) else ()

fun start heading = (jumps := 4; print (heading ^ "\n"))
