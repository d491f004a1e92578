(* Wide characters are Unicode code points. Only those of ASCII belong to a class or have a case. *)

structure WideChar = Characters (
  type t = widechar
  val minChar : t = #"\000"
  val maxChar = (_prim "identity" : int32 -> widechar) 0x10FFFF
  val maxOrd = 0x10FFFF)

local
  structure Joins = Joins (type 'a elem = widechar val copy = RawArray.copyVector)
in
structure WideSubstring = Substrings (
  type char = widechar
  val compare = WideChar.compare
  structure Joins = Joins)

structure WideString = Strings (
  type char = widechar
  val maxChar = WideChar.maxChar
  structure Joins = Joins
  structure Substring = WideSubstring
  fun difference strings : int64 =
    case Vector.collate WideChar.compare strings of LESS => ~1 | EQUAL => 0 | GREATER => 1)
end
