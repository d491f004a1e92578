signature CHAR_MAP =
sig
  type 'a char_map

  val mkCharMap : {default : 'a, bindings : (string * 'a) list} -> 'a char_map
  val mapChr : 'a char_map -> char -> 'a
  val mapStrChr : 'a char_map -> string * int -> 'a
end

structure CharMap :> CHAR_MAP =
struct
  type 'a char_map = 'a vector

  fun mkCharMap {default, bindings} =
    let
      val table = Array.array (Char.maxOrd + 1, default)
      fun bind (chars, value) = CharVector.app (fn c => Array.update (table, ord c, value)) chars
    in
      app bind bindings; Array.vector table
    end

  fun mapChr table c = Vector.sub (table, ord c)
  fun mapStrChr table = mapChr table o String.sub
end
