local
  structure Real64Sequences = MonoSequences (type elem = real64)
in
structure Real64Vector = Real64Sequences.Vector
structure Real64VectorSlice = Real64Sequences.VectorSlice
structure Real64Array = Real64Sequences.Array
structure Real64ArraySlice = Real64Sequences.ArraySlice
end

structure LargeRealVector = Real64Vector
structure LargeRealVectorSlice = Real64VectorSlice
structure LargeRealArray = Real64Array
structure LargeRealArraySlice = Real64ArraySlice
