local
  structure Word8Sequences = EqualitySequences (type elem = word8)
in
structure Word8Vector = Word8Sequences.Vector
structure Word8VectorSlice = Word8Sequences.VectorSlice
structure Word8Array = Word8Sequences.Array
structure Word8ArraySlice = Word8Sequences.ArraySlice
end
