(* The monomorphic sequences of every element size hold their extreme values. *)

functor Exercise (
  structure V : MONO_VECTOR
  structure A : MONO_ARRAY where type elem = V.elem where type vector = V.vector
  structure S : MONO_ARRAY_SLICE where type elem = V.elem where type vector = V.vector where type array = A.array
  val low : V.elem
  val high : V.elem
  val toString : V.elem -> string) =
struct
  val array = A.array (5, low)
  val () = A.update (array, 1, high)
  val () = S.copy {src = S.slice (array, 0, SOME 3), dst = array, di = 2}
  val joined = V.concat [S.vector (S.slice (array, 2, NONE)), V.fromList [high]]
  val () =
    print (String.concatWith " " (V.foldr (fn (x, rest) => toString x :: rest) [] joined) ^ "\n")
end

structure Bools = Exercise (
  structure V = BoolVector and A = BoolArray and S = BoolArraySlice
  val (low, high, toString) = (false, true, Bool.toString))

structure Chars = Exercise (
  structure V = CharVector and A = CharArray and S = CharArraySlice
  val (low, high, toString) = (Char.minChar, Char.maxChar, Char.toString))

structure Bytes = Exercise (
  structure V = Int8Vector and A = Int8Array and S = Int8ArraySlice
  val (low, high, toString) = (valOf Int8.minInt, valOf Int8.maxInt, Int8.toString))

structure Halves = Exercise (
  structure V = Word16Vector and A = Word16Array and S = Word16ArraySlice
  val (low, high, toString) = (0w0 : Word16.word, 0wxFFFF : Word16.word, Word16.toString))

structure Singles = Exercise (
  structure V = Real32Vector and A = Real32Array and S = Real32ArraySlice
  val (low, high, toString) = (Real32.minPos, Real32.negInf, Real32.fmt StringCvt.EXACT))

structure Doubles = Exercise (
  structure V = RealVector and A = RealArray and S = RealArraySlice
  val (low, high, toString) = (Real.minPos, Real.posInf, Real.fmt StringCvt.EXACT))

structure Bigs = Exercise (
  structure V = IntInfVector and A = IntInfArray and S = IntInfArraySlice
  val (low, high, toString) = (~1 : IntInf.int, IntInf.pow (10, 20), IntInf.toString))

(* An array admits equality even if its elements do not. *)
val () = print (Bool.toString (Doubles.array = Doubles.array) ^ "\n")
