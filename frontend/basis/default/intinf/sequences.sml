structure IntVector = IntInfVector
structure IntVectorSlice = IntInfVectorSlice
structure IntArray = IntInfArray
structure IntArraySlice = IntInfArraySlice
