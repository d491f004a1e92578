structure String = Strings (
  type char = char
  val maxChar = Char.maxChar
  structure Joins = RawString.Joins
  structure Substring = Substring
  val difference = _prim "string.compare" : string * string -> int64)
