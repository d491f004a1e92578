local
  structure Int64Sequences = EqualitySequences (type elem = int64)
in
structure Int64Vector = Int64Sequences.Vector
structure Int64VectorSlice = Int64Sequences.VectorSlice
structure Int64Array = Int64Sequences.Array
structure Int64ArraySlice = Int64Sequences.ArraySlice
end
