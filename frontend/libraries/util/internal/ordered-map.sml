functor OrderedMap (Key : ORD_KEY) :> ORD_MAP where type Key.ord_key = Key.ord_key =
struct
  structure Key = Key
  structure Tree = SearchTree (Key)
  open Tree

  type 'a map = (Key.ord_key, 'a) tree

  val empty = Leaf
  fun insert' ((key, value), map) = insert (map, key, value)
  fun insertWith f = insertWithi (fn (_, old, new) => f (old, new))

  fun findAndRemove arguments =
    case extract (SOME, fn () => NONE) arguments of
      (rest, SOME value) => SOME (rest, value)
    | (_, NONE) => NONE

  val firsti = first
  fun first map = Option.map #2 (firsti map)
  fun listItems map = foldri (fn (_, v, items) => v :: items) [] map
  fun listItemsi map = foldri (fn (k, v, items) => (k, v) :: items) [] map

  fun unionWith f = unionWithi (fn (_, v, v') => f (v, v'))
  fun intersectWith f = intersectWithi (fn (_, v, v') => f (v, v'))
  fun mergeWith f = mergeWithi (fn (_, v, v') => f (v, v'))

  fun app f = appi (fn (_, v) => f v)
  fun map f = mapi (fn (_, v) => f v)
  fun mapPartial f = mapPartiali (fn (_, v) => f v)
  fun filter f = filteri (fn (_, v) => f v)
  fun foldl f = foldli (fn (_, v, result) => f (v, result))
  fun foldr f = foldri (fn (_, v, result) => f (v, result))
  fun exists f = existsi (fn (_, v) => f v)
  fun all f = alli (fn (_, v) => f v)
end
