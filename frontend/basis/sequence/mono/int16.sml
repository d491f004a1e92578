local
  structure Int16Sequences = EqualitySequences (type elem = int16)
in
structure Int16Vector = Int16Sequences.Vector
structure Int16VectorSlice = Int16Sequences.VectorSlice
structure Int16Array = Int16Sequences.Array
structure Int16ArraySlice = Int16Sequences.ArraySlice
end
