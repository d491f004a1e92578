local
  structure Bools = MonoSequences1997 (
    structure Vector = BoolVector structure VectorSlice = BoolVectorSlice
    structure Array = BoolArray structure ArraySlice = BoolArraySlice)
  structure Chars = MonoSequences1997 (
    structure Vector = CharVector structure VectorSlice = CharVectorSlice
    structure Array = CharArray structure ArraySlice = CharArraySlice)
  structure Ints = MonoSequences1997 (
    structure Vector = IntVector structure VectorSlice = IntVectorSlice
    structure Array = IntArray structure ArraySlice = IntArraySlice)
  structure Int32s = MonoSequences1997 (
    structure Vector = Int32Vector structure VectorSlice = Int32VectorSlice
    structure Array = Int32Array structure ArraySlice = Int32ArraySlice)
  structure Reals = MonoSequences1997 (
    structure Vector = RealVector structure VectorSlice = RealVectorSlice
    structure Array = RealArray structure ArraySlice = RealArraySlice)
  structure Real64s = MonoSequences1997 (
    structure Vector = Real64Vector structure VectorSlice = Real64VectorSlice
    structure Array = Real64Array structure ArraySlice = Real64ArraySlice)
  structure Word8s = MonoSequences1997 (
    structure Vector = Word8Vector structure VectorSlice = Word8VectorSlice
    structure Array = Word8Array structure ArraySlice = Word8ArraySlice)
in
structure BoolVector = Bools.Vector
structure BoolArray = Bools.Array
structure BoolArray2 = struct open BoolArray2 structure Vector = BoolVector end
structure CharVector = Chars.Vector
structure CharArray = Chars.Array
structure CharArray2 = struct open CharArray2 structure Vector = CharVector end
structure IntVector = Ints.Vector
structure IntArray = Ints.Array
structure IntArray2 = struct open IntArray2 structure Vector = IntVector end
structure Int32Vector = Int32s.Vector
structure Int32Array = Int32s.Array
structure Int32Array2 = struct open Int32Array2 structure Vector = Int32Vector end
structure RealVector = Reals.Vector
structure RealArray = Reals.Array
structure RealArray2 = struct open RealArray2 structure Vector = RealVector end
structure Real64Vector = Real64s.Vector
structure Real64Array = Real64s.Array
structure Real64Array2 = struct open Real64Array2 structure Vector = Real64Vector end
structure Word8Vector = Word8s.Vector
structure Word8Array = Word8s.Array
structure Word8Array2 = struct open Word8Array2 structure Vector = Word8Vector end
end
