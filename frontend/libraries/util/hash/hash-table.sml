signature HASH_TABLE =
sig
  type ('k, 'a) hash_table

  val mkTable : ('k -> word) * ('k * 'k -> bool) -> int * exn -> ('k, 'a) hash_table
  val clear : ('k, 'a) hash_table -> unit
  val copy : ('k, 'a) hash_table -> ('k, 'a) hash_table
  val insert : ('k, 'a) hash_table -> 'k * 'a -> unit
  val insertWith : ('a * 'a -> 'a) -> ('k, 'a) hash_table -> 'k * 'a -> unit
  val insertWithi : ('k * 'a * 'a -> 'a) -> ('k, 'a) hash_table -> 'k * 'a -> unit
  val remove : ('k, 'a) hash_table -> 'k -> 'a
  val findAndRemove : ('k, 'a) hash_table -> 'k -> 'a option

  val inDomain : ('k, 'a) hash_table -> 'k -> bool
  val lookup : ('k, 'a) hash_table -> 'k -> 'a
  val find : ('k, 'a) hash_table -> 'k -> 'a option
  val numItems : ('k, 'a) hash_table -> int
  val listItems : ('k, 'a) hash_table -> 'a list
  val listItemsi : ('k, 'a) hash_table -> ('k * 'a) list
  val bucketSizes : ('k, 'a) hash_table -> int list

  val app : ('a -> unit) -> ('k, 'a) hash_table -> unit
  val appi : ('k * 'a -> unit) -> ('k, 'a) hash_table -> unit
  val map : ('a -> 'b) -> ('k, 'a) hash_table -> ('k, 'b) hash_table
  val mapi : ('k * 'a -> 'b) -> ('k, 'a) hash_table -> ('k, 'b) hash_table
  val fold : ('a * 'b -> 'b) -> 'b -> ('k, 'a) hash_table -> 'b
  val foldi : ('k * 'a * 'b -> 'b) -> 'b -> ('k, 'a) hash_table -> 'b
  val modify : ('a -> 'a) -> ('k, 'a) hash_table -> unit
  val modifyi : ('k * 'a -> 'a) -> ('k, 'a) hash_table -> unit
  val filter : ('a -> bool) -> ('k, 'a) hash_table -> unit
  val filteri : ('k * 'a -> bool) -> ('k, 'a) hash_table -> unit
end

structure HashTable : HASH_TABLE =
struct
  structure Tables =
    KeyedTables
      (type 'k key = 'k
       type 'k hashing = ('k -> word) * ('k * 'k -> bool)
       fun hash ((hash, _) : 'k hashing, key) = hash key
       fun same ((_, same) : 'k hashing, one, other) = same (one, other))
  open Tables

  type ('k, 'a) hash_table = ('k hashing, 'k, 'a) table
end
