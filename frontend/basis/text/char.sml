structure Char = Characters (
  type t = char
  val minChar = #"\000"
  val maxChar = #"\255"
  val maxOrd = 255)
