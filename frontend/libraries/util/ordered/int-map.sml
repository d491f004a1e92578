structure IntRedBlackMap = OrderedMap (struct type ord_key = int val compare = Int.compare end)
structure IntBinaryMap = IntRedBlackMap
structure IntListMap = IntRedBlackMap
