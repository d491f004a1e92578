signature MONO_HASH_TABLE =
sig
  structure Key : HASH_KEY
  type 'a hash_table

  val mkTable : int * exn -> 'a hash_table
  val clear : 'a hash_table -> unit
  val copy : 'a hash_table -> 'a hash_table
  val insert : 'a hash_table -> Key.hash_key * 'a -> unit
  val insertWith : ('a * 'a -> 'a) -> 'a hash_table -> Key.hash_key * 'a -> unit
  val insertWithi : (Key.hash_key * 'a * 'a -> 'a) -> 'a hash_table -> Key.hash_key * 'a -> unit
  val remove : 'a hash_table -> Key.hash_key -> 'a
  val findAndRemove : 'a hash_table -> Key.hash_key -> 'a option

  val inDomain : 'a hash_table -> Key.hash_key -> bool
  val lookup : 'a hash_table -> Key.hash_key -> 'a
  val find : 'a hash_table -> Key.hash_key -> 'a option
  val numItems : 'a hash_table -> int
  val listItems : 'a hash_table -> 'a list
  val listItemsi : 'a hash_table -> (Key.hash_key * 'a) list
  val bucketSizes : 'a hash_table -> int list

  val app : ('a -> unit) -> 'a hash_table -> unit
  val appi : (Key.hash_key * 'a -> unit) -> 'a hash_table -> unit
  val map : ('a -> 'b) -> 'a hash_table -> 'b hash_table
  val mapi : (Key.hash_key * 'a -> 'b) -> 'a hash_table -> 'b hash_table
  val fold : ('a * 'b -> 'b) -> 'b -> 'a hash_table -> 'b
  val foldi : (Key.hash_key * 'a * 'b -> 'b) -> 'b -> 'a hash_table -> 'b
  val modify : ('a -> 'a) -> 'a hash_table -> unit
  val modifyi : (Key.hash_key * 'a -> 'a) -> 'a hash_table -> unit
  val filter : ('a -> bool) -> 'a hash_table -> unit
  val filteri : (Key.hash_key * 'a -> bool) -> 'a hash_table -> unit
end

functor HashTableFn (Key : HASH_KEY) : MONO_HASH_TABLE =
struct
  structure Key = Key
  structure Tables =
    KeyedTables
      (type 'k key = Key.hash_key
       type 'k hashing = unit
       fun hash ((), key) = Key.hashVal key
       fun same ((), one, other) = Key.sameKey (one, other))
  open Tables

  type 'a hash_table = (unit, Key.hash_key, 'a) table

  fun mkTable arguments = Tables.mkTable () arguments
end
