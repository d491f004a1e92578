structure WordVector = Word32Vector
structure WordVectorSlice = Word32VectorSlice
structure WordArray = Word32Array
structure WordArraySlice = Word32ArraySlice
