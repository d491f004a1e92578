structure WordVector = Word64Vector
structure WordVectorSlice = Word64VectorSlice
structure WordArray = Word64Array
structure WordArraySlice = Word64ArraySlice
