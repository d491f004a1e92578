structure WordHashTable =
  HashTableFn (type hash_key = word fun hashVal key = key fun sameKey (a : word, b) = a = b)
