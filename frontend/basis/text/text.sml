structure Text : TEXT =
struct
  structure Char = Char
  structure String = String
  structure Substring = Substring
  structure CharVector = CharVector
  structure CharVectorSlice = CharVectorSlice
  structure CharArray = CharArray
  structure CharArraySlice = CharArraySlice
end
