structure IntVector = Int32Vector
structure IntVectorSlice = Int32VectorSlice
structure IntArray = Int32Array
structure IntArraySlice = Int32ArraySlice
