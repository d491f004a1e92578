structure IntVector = Int64Vector
structure IntVectorSlice = Int64VectorSlice
structure IntArray = Int64Array
structure IntArraySlice = Int64ArraySlice
