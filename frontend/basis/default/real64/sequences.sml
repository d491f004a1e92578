structure RealVector = Real64Vector
structure RealVectorSlice = Real64VectorSlice
structure RealArray = Real64Array
structure RealArraySlice = Real64ArraySlice
