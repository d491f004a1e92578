signature MONO_HASH2_TABLE =
sig
  structure Key1 : HASH_KEY
  structure Key2 : HASH_KEY
  type 'a hash_table

  val mkTable : int * exn -> 'a hash_table
  val clear : 'a hash_table -> unit
  val copy : 'a hash_table -> 'a hash_table
  val insert : 'a hash_table -> Key1.hash_key * Key2.hash_key * 'a -> unit
  val remove1 : 'a hash_table -> Key1.hash_key -> 'a
  val remove2 : 'a hash_table -> Key2.hash_key -> 'a

  val inDomain1 : 'a hash_table -> Key1.hash_key -> bool
  val inDomain2 : 'a hash_table -> Key2.hash_key -> bool
  val lookup1 : 'a hash_table -> Key1.hash_key -> 'a
  val lookup2 : 'a hash_table -> Key2.hash_key -> 'a
  val find1 : 'a hash_table -> Key1.hash_key -> 'a option
  val find2 : 'a hash_table -> Key2.hash_key -> 'a option
  val numItems : 'a hash_table -> int
  val listItems : 'a hash_table -> 'a list
  val listItemsi : 'a hash_table -> (Key1.hash_key * Key2.hash_key * 'a) list
  val bucketSizes : 'a hash_table -> int list * int list

  val app : ('a -> unit) -> 'a hash_table -> unit
  val appi : (Key1.hash_key * Key2.hash_key * 'a -> unit) -> 'a hash_table -> unit
  val map : ('a -> 'b) -> 'a hash_table -> 'b hash_table
  val mapi : (Key1.hash_key * Key2.hash_key * 'a -> 'b) -> 'a hash_table -> 'b hash_table
  val fold : ('a * 'b -> 'b) -> 'b -> 'a hash_table -> 'b
  val foldi : (Key1.hash_key * Key2.hash_key * 'a * 'b -> 'b) -> 'b -> 'a hash_table -> 'b
  val filter : ('a -> bool) -> 'a hash_table -> unit
  val filteri : (Key1.hash_key * Key2.hash_key * 'a -> bool) -> 'a hash_table -> unit
end

(* Each entry is in two tables, and has its other key beside it in each. *)
functor Hash2TableFn (structure Key1 : HASH_KEY structure Key2 : HASH_KEY) : MONO_HASH2_TABLE =
struct
  structure Key1 = Key1
  structure Key2 = Key2
  structure First = HashTableFn (Key1)
  structure Second = HashTableFn (Key2)

  datatype 'a hash_table =
    Tables of (Key2.hash_key * 'a) First.hash_table * (Key1.hash_key * 'a) Second.hash_table

  fun mkTable arguments = Tables (First.mkTable arguments, Second.mkTable arguments)
  fun clear (Tables (first, second)) = (First.clear first; Second.clear second)
  fun copy (Tables (first, second)) = Tables (First.copy first, Second.copy second)

  fun inDomain1 (Tables (first, _)) = First.inDomain first
  fun inDomain2 (Tables (_, second)) = Second.inDomain second
  fun lookup1 (Tables (first, _)) = #2 o First.lookup first
  fun lookup2 (Tables (_, second)) = #2 o Second.lookup second
  fun find1 (Tables (first, _)) = Option.map #2 o First.find first
  fun find2 (Tables (_, second)) = Option.map #2 o Second.find second

  fun remove1 (Tables (first, second)) key = #2 (Second.remove second (#1 (First.remove first key)))
  fun remove2 (Tables (first, second)) key = #2 (First.remove first (#1 (Second.remove second key)))

  (* An entry that has either key goes, under both of its keys. *)
  fun insert (tables as Tables (first, second)) (key1, key2, value) =
    ( if inDomain1 tables key1 then ignore (remove1 tables key1) else ()
    ; if inDomain2 tables key2 then ignore (remove2 tables key2) else ()
    ; First.insert first (key1, (key2, value))
    ; Second.insert second (key2, (key1, value)) )

  fun flatten (key1, (key2, value)) = (key1, key2, value)

  fun numItems (Tables (first, _)) = First.numItems first
  fun listItems (Tables (first, _)) = List.map #2 (First.listItems first)
  fun listItemsi (Tables (first, _)) = List.map flatten (First.listItemsi first)
  fun bucketSizes (Tables (first, second)) = (First.bucketSizes first, Second.bucketSizes second)
  fun appi f (Tables (first, _)) = First.appi (f o flatten) first

  fun foldi f seed (Tables (first, _)) =
    First.foldi (fn (key1, (key2, value), result) => f (key1, key2, value, result)) seed first

  fun mapi f (Tables (first, second)) =
    let val first = First.mapi (fn (key1, (key2, value)) => (key2, f (key1, key2, value))) first
    in Tables (first, Second.map (fn (key1, _) => (key1, #2 (First.lookup first key1))) second) end

  fun filteri keep tables =
    appi (fn entry => if keep entry then () else ignore (remove1 tables (#1 entry))) tables

  fun app f = appi (fn (_, _, value) => f value)
  fun map f = mapi (fn (_, _, value) => f value)
  fun fold f = foldi (fn (_, _, value, result) => f (value, result))
  fun filter f = filteri (fn (_, _, value) => f value)
end
