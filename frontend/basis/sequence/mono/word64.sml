local
  structure Word64Sequences = EqualitySequences (type elem = word64)
in
structure Word64Vector = Word64Sequences.Vector
structure Word64VectorSlice = Word64Sequences.VectorSlice
structure Word64Array = Word64Sequences.Array
structure Word64ArraySlice = Word64Sequences.ArraySlice
end

structure LargeWordVector = Word64Vector
structure LargeWordVectorSlice = Word64VectorSlice
structure LargeWordArray = Word64Array
structure LargeWordArraySlice = Word64ArraySlice
