structure NativeInt = Int64
structure NativeWord = Word64
