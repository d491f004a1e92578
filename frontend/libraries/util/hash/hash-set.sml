signature MONO_HASH_SET =
sig
  structure Key : HASH_KEY
  type item = Key.hash_key
  type set

  val mkEmpty : int -> set
  val mkSingleton : item -> set
  val mkFromList : item list -> set
  val copy : set -> set

  val add : set * item -> unit
  val addc : set -> item -> unit
  val addList : set * item list -> unit
  val subtract : set * item -> unit
  val subtractc : set -> item -> unit
  val subtractList : set * item list -> unit
  val without : set * item -> unit
  val delete : set * item -> bool
  val filter : (item -> bool) -> set -> unit

  val member : set * item -> bool
  val isEmpty : set -> bool
  val isSubset : set * set -> bool
  val numItems : set -> int
  val toList : set -> item list
  val listItems : set -> item list

  val app : (item -> unit) -> set -> unit
  val fold : (item * 'a -> 'a) -> 'a -> set -> 'a
  val map : (item -> item) -> set -> set
  val mapPartial : (item -> item option) -> set -> set
  val partition : (item -> bool) -> set -> set * set
  val exists : (item -> bool) -> set -> bool
  val all : (item -> bool) -> set -> bool
  val find : (item -> bool) -> set -> item option
end

functor HashSetFn (Key : HASH_KEY) : MONO_HASH_SET =
struct
  structure Key = Key
  structure Table =
    KeyedTables
      (type 'k key = Key.hash_key
       type 'k hashing = unit
       fun hash ((), key) = Key.hashVal key
       fun same ((), one, other) = Key.sameKey (one, other))

  type item = Key.hash_key
  type set = (unit, item, unit) Table.table

  fun mkEmpty hint : set = Table.mkTable () (hint, LibBase.NotFound)
  val copy = Table.copy
  val numItems = Table.numItems
  fun isEmpty set = numItems set = 0
  fun member (set, item) = Table.inDomain set item

  fun addc set item =
    let
      val code = Key.hashVal item
    in
      case Table.locate (set, code, item) of
        Table.End => Table.add (set, code, item, ())
      | Table.Entry _ => ()
    end

  fun add (set, item) = addc set item
  fun addList (set, items) = List.app (addc set) items
  fun mkFromList items = let val set = mkEmpty (length items) in addList (set, items); set end
  fun mkSingleton item = mkFromList [item]

  fun delete (set, item) = isSome (Table.findAndRemove set item)
  fun subtract (set, item) = ignore (delete (set, item))
  fun subtractc set item = subtract (set, item)
  fun subtractList (set, items) = List.app (subtractc set) items
  val without = subtract
  fun filter keep = Table.filteri (fn (item, ()) => keep item)

  fun fold f = Table.foldi (fn (item, (), result) => f (item, result))
  fun app f = Table.appi (fn (item, ()) => f item)
  fun toList set = fold op :: [] set
  val listItems = toList

  fun mapPartial f set =
    let val result = mkEmpty (numItems set) in app (Option.app (addc result) o f) set; result end

  fun map f = mapPartial (SOME o f)

  fun partition test set =
    let val (yes, no) = (mkEmpty (numItems set), mkEmpty (numItems set))
    in app (fn item => add (if test item then yes else no, item)) set; (yes, no) end

  fun find test set =
    let
      exception Found of item
    in
      (app (fn item => if test item then raise Found item else ()) set; NONE)
      handle Found item => SOME item
    end

  fun exists test = isSome o find test
  fun all test = not o exists (not o test)

  fun isSubset (small, large) =
    numItems small <= numItems large andalso all (fn item => member (large, item)) small
end
