local
  structure CharSequences = CharacterSequences (type elem = char)
in
structure CharVector = CharSequences.Vector
structure CharVectorSlice = CharSequences.VectorSlice
structure CharArray = CharSequences.Array
structure CharArraySlice = CharSequences.ArraySlice
end
