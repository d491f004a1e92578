local
  structure Real32Sequences = MonoSequences (type elem = real32)
in
structure Real32Vector = Real32Sequences.Vector
structure Real32VectorSlice = Real32Sequences.VectorSlice
structure Real32Array = Real32Sequences.Array
structure Real32ArraySlice = Real32Sequences.ArraySlice
end
