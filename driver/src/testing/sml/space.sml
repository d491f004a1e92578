(* The compiler cannot know this. *)
val zero = length (CommandLine.arguments ())

fun probe () =
  (MLton.GC.collect (); print ("live " ^ IntInf.toString (MLton.GC.Statistics.lastBytesLive ()) ^ "\n"))
fun probed (n : int) = (probe (); n)
fun show n = print (Int.toString n ^ "\n")

(* Keeps a function for good, so that whatever it holds shows. *)
val kept : (unit -> int) list ref = ref []
fun keep f = kept := f :: !kept
fun start heading = (app (fn f => show (f ())) (!kept); kept := []; print (heading ^ "\n"))

fun delay f =
  let val cell = ref NONE
  in fn () => case !cell of SOME value => value | NONE => let val value = f () in cell := SOME value; value end
  end

datatype 'a stream = Cons of 'a * 'a suspension ref
and 'a suspension = Forced of 'a stream | Delayed of unit -> 'a stream
fun head (Cons (x, _)) = x
fun tail (Cons (_, ref (Forced rest))) = rest
  | tail (Cons (_, cell as ref (Delayed make))) = let val rest = make () in cell := Forced rest; rest end
fun from n = Cons (n, ref (Delayed (fn () => from (n + 1))))
fun mapStream f stream = Cons (f (head stream), ref (Delayed (fn () => mapStream f (tail stream))))
fun walk (stream, 0) = (probe (); head (tail stream))
  | walk (stream, n) = walk (tail stream, n - 1)

datatype chain = Link of string * (unit -> chain)
fun chain n = Link (CharVector.tabulate (100, fn _ => #"x"), delay (fn () => chain (n + 1)))
fun follow (Link (text, _), 0) = probed (size text)
  | follow (Link (_, rest), n) = follow (rest (), n - 1)

fun bytes () = Word8Array.array (zero + 200000, 0w1)
fun upTo (0, list) = list
  | upTo (n, list) = upTo (n - 1, n :: list)
exception Large of Word8Array.array

fun inThread work =
  MLton.Thread.switch (fn waiting =>
    MLton.Thread.prepare
      (MLton.Thread.new (fn () => let val result = work () in MLton.Thread.switch (fn _ => MLton.Thread.prepare (waiting, result)) end), ()))
