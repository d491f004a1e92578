structure WordRedBlackMap = OrderedMap (struct type ord_key = word val compare = Word.compare end)
