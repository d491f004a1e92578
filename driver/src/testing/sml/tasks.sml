
(* Tasks observe into a sum, which does not depend on their order. *)
val seen = ref 0
fun note n = ignore (MLton.Parallel.fetchAndAdd seen n)
fun see hash = note (Word64.toInt (hash mod 0w1000000007))
fun show n = see (mix (Word64.fromInt n, 0w1))
exception Found of int
fun caught (Found n) = show n
  | caught exn = see (hashString (exnName exn))
fun report () = (print (Int.toString (!seen) ^ "\n"); seen := 0)

fun for (i, n) f = if i < n then (f i; for (i + 1, n) f) else ()
val collect = MLton.GC.collect

(* The interpreter gives no value a size. Native code gives an array one, however it is optimised. *)
val isNative = MLton.size (Array.array (zero + 1, 0)) > 0

(* How often to repeat a step, so that tasks overlap. No output depends on it. *)
val effort =
  case if isNative then SOME (getOpt (OS.Process.getEnv "FLINT_RUNTIME", "")) else NONE of
    NONE => 1
  | SOME options =>
      if String.isSubstring "stress" options then 3 else if String.isSubstring "nursery" options then 300 else 2000

(* Fills a small nursery. *)
(*@noinline*) fun litter i = List.tabulate (zero + 2, fn j => (i, j))
fun churn () = for (0, effort) (fn i => if #1 (hd (litter i)) = i then () else note 1)

(* C, which the interpreter cannot call. *)
fun fill (bytes, byte, count) =
  if isNative then (_import "memset" : Word8.word array * Int32.int * int -> unit;) (bytes, Int32.fromInt byte, count)
  else Array.copy {src = Array.array (count, Word8.fromInt byte), dst = bytes, di = 0}
fun transfer (target, source) =
  if isNative then (_import "memcpy" : Word8.word array * Word8.word array * int -> unit;) (target, source, Array.length source)
  else Array.copy {src = source, dst = target, di = 0}

(* A shared cell holds one of these numbers in some form. Reading a damaged form gives `~1`. *)
fun number i = 20 + i mod 64
fun same (n, other : int) = if n = other then n else ~1
fun extent n = n mod 7 + 1
fun counted (n, count) = if count = extent n then n else ~1
val letters = CharVector.tabulate (128, chr)
fun spell n = String.substring (letters, n, extent n)
fun unspell text = counted (ord (String.sub (text, 0)), size text)
datatype form = Twenty | Small of int | Wide of real * int | Text of string
