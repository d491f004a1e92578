structure IntHashTable =
  HashTableFn (struct type hash_key = int val hashVal = Word.fromInt fun sameKey (a : int, b) = a = b end)
