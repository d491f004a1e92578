structure IntRedBlackSet = OrderedSet (struct type ord_key = int val compare = Int.compare end)
structure IntBinarySet = IntRedBlackSet
structure IntListSet = IntRedBlackSet
