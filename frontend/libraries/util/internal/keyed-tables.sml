(* The operations on hash tables that look for a key. Either each table carries the functions on its
   keys as its `hashing`, or they are fixed and it carries nothing. *)

functor KeyedTables
  (type 'k key
   type 'k hashing
   val hash : 'k hashing * 'k key -> word
   val same : 'k hashing * 'k key * 'k key -> bool) =
struct
  open Buckets

  type 'k hashing = 'k hashing

  (* The chain from the entry for `key` on, which is empty if there is none. *)
  (*@inline*)
  fun locate (Table {hashing, buckets, ...}, code, key) =
    let
      fun search End = End
        | search (chain as Entry (h, k, _, rest)) =
            if h = code andalso same (hashing, key, k) then chain else search rest
    in
      search (chainOf (!buckets, code))
    end

  (* Puts `tail` in the place of what `locate` found. *)
  fun replace (Table {hashing, buckets, ...}, code, key, tail) =
    let
      fun rebuild End = End
        | rebuild (Entry (h, k, v, rest)) =
            if h = code andalso same (hashing, key, k) then tail else Entry (h, k, v, rebuild rest)
    in
      setChain (!buckets, code, rebuild (chainOf (!buckets, code)))
    end

  fun hashIn (Table {hashing, ...}, key) = hash (hashing, key)

  fun find table key =
    case locate (table, hashIn (table, key), key) of
      Entry (_, _, value, _) => SOME value
    | End => NONE

  fun inDomain table key = isSome (find table key)

  fun present (_, SOME value) = value
    | present (Table {missing, ...}, NONE) = raise missing

  fun lookup table key = present (table, find table key)

  fun store (table, code, key, value) =
    case locate (table, code, key) of
      End => add (table, code, key, value)
    | Entry (_, _, _, rest) => replace (table, code, key, Entry (code, key, value, rest))

  fun insert table (key, value) = store (table, hashIn (table, key), key, value)

  (* `combine` may change the table, so the place is found again after it. *)
  fun insertWithi combine table (key, value) =
    let
      val code = hashIn (table, key)
    in
      case locate (table, code, key) of
        End => add (table, code, key, value)
      | Entry (_, _, old, _) => store (table, code, key, combine (key, old, value))
    end

  fun insertWith combine = insertWithi (fn (_, old, new) => combine (old, new))

  fun findAndRemove (table as Table {count, ...}) key =
    let
      val code = hashIn (table, key)
    in
      case locate (table, code, key) of
        End => NONE
      | Entry (_, _, value, rest) =>
          (replace (table, code, key, rest); count := !count - 1; SOME value)
    end

  fun remove table key = present (table, findAndRemove table key)
end
