local
  structure Int32Sequences = EqualitySequences (type elem = int32)
in
structure Int32Vector = Int32Sequences.Vector
structure Int32VectorSlice = Int32Sequences.VectorSlice
structure Int32Array = Int32Sequences.Array
structure Int32ArraySlice = Int32Sequences.ArraySlice
end
