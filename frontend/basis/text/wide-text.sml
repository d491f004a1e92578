structure WideText : TEXT =
struct
  structure Char = WideChar
  structure String = WideString
  structure Substring = WideSubstring
  structure CharVector = WideCharVector
  structure CharVectorSlice = WideCharVectorSlice
  structure CharArray = WideCharArray
  structure CharArraySlice = WideCharArraySlice
end
