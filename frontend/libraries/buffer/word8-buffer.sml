structure Word8Buffer =
  Buffer
    (structure Array = Word8Array
     structure VectorSlice = Word8VectorSlice
     structure ArraySlice = Word8ArraySlice
     val filler : Word8.word = 0w0)
