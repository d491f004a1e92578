structure CharBuffer =
  Buffer
    (structure Array = CharArray
     structure VectorSlice = CharVectorSlice
     structure ArraySlice = CharArraySlice
     val filler : Char.char = #" ")
