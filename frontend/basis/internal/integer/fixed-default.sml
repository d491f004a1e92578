(* Conversions to and from the default `int`, when that has a fixed width. *)

functor FixedDefaultInt () =
struct
  val isFixed = true
  val toIndex = _prim "sext" : int -> int64
  (* For lengths and indices, which fit every `int`. *)
  val fromIndex = _prim "sext" : int64 -> int

  (* These four keep the value or raise `Overflow`. *)
  val toInt64 = toIndex
  val fromInt64 = _prim "convert_checked" : int64 -> int
  fun toLarge n = (_prim "intinf.from_int" : int64 -> intinf) (toInt64 n)
  fun fromLarge n = fromInt64 ((_prim "intinf.to_int" : intinf -> int64) n)

  (* Applies whichever of two functions can take every `int`. *)
  fun choose (onInt64 : int64 -> 'a, _ : intinf -> 'a) n = onInt64 (toInt64 n)
end

(* Converts a `t` of the given width without a detour through 64 bits, so that a conversion which
   cannot fail has no check to remove. *)
functor FixedIntConversions (type t val bits : int64 val intBits : int64) =
struct
  val signedToInt = _prim "convert_checked" : t -> int
  val fromIntChecked = _prim "convert_checked" : int -> t
  val fromIntWrapping = _prim "sext" : int -> t

  fun unsignedToInt x =
    if bits < intBits then (_prim "zext" : t -> int) x
    else
      let val wide = (_prim "zext" : t -> int64) x
      in if wide < 0 then raise Overflow else (_prim "convert_checked" : int64 -> int) wide
      end
end
