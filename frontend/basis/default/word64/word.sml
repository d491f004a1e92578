structure Word = Word64
