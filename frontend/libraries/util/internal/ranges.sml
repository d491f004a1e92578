structure Ranges =
struct
  (* `low` plus the remainder of `bits` by the size of the range. That size may be too large for an
     `int` or for 64 bits, and only then is it worth the cost of `LargeInt`. *)
  fun within (low, high) (bits : Word64.word) =
    let val count = Int64.toInt (Int64.fromInt (high - low + 1))
    in low + Word64.toInt (bits mod Word64.fromInt count) end
    handle Overflow =>
      let val (low, high) = (Int.toLarge low, Int.toLarge high)
      in Int.fromLarge (low + Word64.toLargeInt bits mod (high - low + 1)) end
end
