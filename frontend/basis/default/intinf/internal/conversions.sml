(* Conversions to and from the default `int`, when that is unbounded. *)

structure DefaultInt =
struct
  val isFixed = false
  val toInt64 = _prim "intinf.to_int" : int -> int64
  val fromInt64 = _prim "intinf.from_int" : int64 -> int
  fun toLarge (n : int) : intinf = n
  fun fromLarge (n : intinf) : int = n

  (* Saturates, so that a huge index raises `Subscript` or `Size` and not `Overflow`. *)
  fun toIndex (n : int) : int64 =
    if n > 0x3FFFFFFFFFFFFFFF then 0x3FFFFFFFFFFFFFFF
    else if n < ~0x3FFFFFFFFFFFFFFF then ~0x3FFFFFFFFFFFFFFF
    else toInt64 n
  val fromIndex = fromInt64

  fun choose (_ : int64 -> 'a, onLarge : intinf -> 'a) (n : int) = onLarge n
end

functor IntConversions (type t val bits : int64) =
struct
  fun signedToInt x = DefaultInt.fromInt64 ((_prim "sext" : t -> int64) x)
  fun unsignedToInt x = (_prim "intinf.from_word" : int64 -> int) ((_prim "zext" : t -> int64) x)
  fun fromIntChecked n = (_prim "convert_checked" : int64 -> t) (DefaultInt.toInt64 n)
  fun fromIntWrapping n = (_prim "sext" : int64 -> t) ((_prim "intinf.low_bits" : int -> int64) n)
end
