local
  structure WideCharSequences = CharacterSequences (type elem = widechar)
in
structure WideCharVector = WideCharSequences.Vector
structure WideCharVectorSlice = WideCharSequences.VectorSlice
structure WideCharArray = WideCharSequences.Array
structure WideCharArraySlice = WideCharSequences.ArraySlice
end
