structure DefaultInt = FixedDefaultInt ()

functor IntConversions (type t val bits : int64) =
  FixedIntConversions (type t = t val bits = bits val intBits : int64 = 32)
