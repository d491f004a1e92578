structure WordRedBlackSet = OrderedSet (struct type ord_key = word val compare = Word.compare end)
