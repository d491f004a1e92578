structure Word8Array = UncheckedBytes.Array
structure Word8Vector = UncheckedBytes.Vector
structure CharArray = UncheckedChars.Array
structure CharVector = UncheckedChars.Vector
