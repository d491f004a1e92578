(* Calls the mathematics library, and sorts with C's qsort through a comparison in SML.
   Compile with `--default-ann 'allowFFI true'`. *)

structure Pointer = MLton.Pointer

val bessel = _import "j0" pure : real -> real;
val malloc = _import "malloc" : Word64.word -> Pointer.t;
val free = _import "free" : Pointer.t -> unit;
val qsort = _import "qsort" reentrant : Pointer.t * Word64.word * Word64.word * Pointer.t -> unit;
val setComparison = _export "compare" : (Pointer.t * Pointer.t -> Int32.int) -> unit;

(* The comparison may allocate, and the collector may then move an array. So C gets memory of its own. *)
fun sort compare reals =
  let
    val count = length reals
    val memory = malloc (Word64.fromInt (8 * count))
    fun answer (left, right) =
      case compare (Pointer.getReal64 (left, 0), Pointer.getReal64 (right, 0)) of
        LESS => ~1 | EQUAL => 0 | GREATER => 1
  in
    ignore (foldl (fn (x, i) => (Pointer.setReal64 (memory, i, x); i + 1)) 0 reals);
    setComparison answer;
    qsort (memory, Word64.fromInt count, 0w8, _address "compare" : Pointer.t;);
    List.tabulate (count, fn i => Pointer.getReal64 (memory, i)) before free memory
  end

val show = Real.fmt (StringCvt.FIX (SOME 3))
fun byDigits (a, b) = String.compare (show (abs a), show (abs b))

val () = print (String.concatWith " " (map show (sort byDigits (List.tabulate (8, bessel o real)))) ^ "\n")
