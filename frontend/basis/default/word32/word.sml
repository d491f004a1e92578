structure Word = Word32
