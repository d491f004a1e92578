structure RealVector = Real32Vector
structure RealVectorSlice = Real32VectorSlice
structure RealArray = Real32Array
structure RealArraySlice = Real32ArraySlice
