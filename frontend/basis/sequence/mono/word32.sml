local
  structure Word32Sequences = EqualitySequences (type elem = word32)
in
structure Word32Vector = Word32Sequences.Vector
structure Word32VectorSlice = Word32Sequences.VectorSlice
structure Word32Array = Word32Sequences.Array
structure Word32ArraySlice = Word32Sequences.ArraySlice
end
