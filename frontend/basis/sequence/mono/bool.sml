local
  structure BoolSequences = EqualitySequences (type elem = bool)
in
structure BoolVector = BoolSequences.Vector
structure BoolVectorSlice = BoolSequences.VectorSlice
structure BoolArray = BoolSequences.Array
structure BoolArraySlice = BoolSequences.ArraySlice
end
