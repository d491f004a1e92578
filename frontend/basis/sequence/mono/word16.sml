local
  structure Word16Sequences = EqualitySequences (type elem = word16)
in
structure Word16Vector = Word16Sequences.Vector
structure Word16VectorSlice = Word16Sequences.VectorSlice
structure Word16Array = Word16Sequences.Array
structure Word16ArraySlice = Word16Sequences.ArraySlice
end
