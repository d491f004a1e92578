structure IntHashTable =
  HashTableFn
    (type hash_key = int val hashVal = Word.fromInt val sameKey : int * int -> bool = op =)
