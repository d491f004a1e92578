local
  structure Int8Sequences = EqualitySequences (type elem = int8)
in
structure Int8Vector = Int8Sequences.Vector
structure Int8VectorSlice = Int8Sequences.VectorSlice
structure Int8Array = Int8Sequences.Array
structure Int8ArraySlice = Int8Sequences.ArraySlice
end
