local
  structure IntInfSequences = EqualitySequences (type elem = intinf)
in
structure IntInfVector = IntInfSequences.Vector
structure IntInfVectorSlice = IntInfSequences.VectorSlice
structure IntInfArray = IntInfSequences.Array
structure IntInfArraySlice = IntInfSequences.ArraySlice
end

structure LargeIntVector = IntInfVector
structure LargeIntVectorSlice = IntInfVectorSlice
structure LargeIntArray = IntInfArray
structure LargeIntArraySlice = IntInfArraySlice
