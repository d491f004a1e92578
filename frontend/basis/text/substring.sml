structure Substring = Substrings (
  type char = char
  val compare = Char.compare
  structure Joins = RawString.Joins)
