(* Hash tables with chaining: the part that neither hashes nor compares keys.

   Programs print tables in the order of their traversals, so that order is the SML/NJ library's. It
   follows from these facts: the number of buckets is a power of two, 32 or more; the low bits of a
   hash choose one; a new key goes to the front; and when there are as many entries as buckets, the
   buckets double, which reverses each chain. *)

structure Buckets =
struct
  datatype ('k, 'v) chain = End | Entry of word * 'k * 'v * ('k, 'v) chain

  (* `hashing` is whatever `KeyedTables` needs to handle keys. *)
  datatype ('h, 'k, 'v) table =
    Table of {hashing : 'h, missing : exn, count : int ref, buckets : ('k, 'v) chain array ref}

  val fewestBuckets = 32
  val mostBuckets = 0x40000000

  fun mkTable hashing (hint, missing) =
    let
      fun enough size = if size >= hint orelse size = mostBuckets then size else enough (2 * size)
      val buckets = ref (Array.array (enough fewestBuckets, End))
    in
      Table {hashing = hashing, missing = missing, count = ref 0, buckets = buckets}
    end

  fun slot (buckets, hash) =
    Index.toIndex (Word.toIntX (Word.andb (hash, Word.fromInt (Array.length buckets) - 0w1)))

  fun chainOf (buckets, hash) = RawArray.get (buckets, slot (buckets, hash))
  fun setChain (buckets, hash, chain) = RawArray.set (buckets, slot (buckets, hash), chain)

  fun push (buckets, hash, key, value) =
    setChain (buckets, hash, Entry (hash, key, value, chainOf (buckets, hash)))

  (*@noinline*)
  fun doubled old =
    let
      val new = Array.array (2 * Array.length old, End)
      fun move End = ()
        | move (Entry (hash, key, value, rest)) = (push (new, hash, key, value); move rest)
    in
      Array.app move old; new
    end

  (* Adds a key that the table lacks. *)
  fun add (Table {count, buckets, ...}, hash, key, value) =
    ( push (!buckets, hash, key, value)
    ; count := !count + 1
    ; if !count >= Array.length (!buckets) andalso !count < mostBuckets then
        buckets := doubled (!buckets)
      else () )

  fun numItems (Table {count, ...}) = !count
  fun clear (Table {count, buckets, ...}) = (Array.modify (fn _ => End) (!buckets); count := 0)

  fun foldChain f (chain, seed) =
    let
      fun walk (End, result) = result
        | walk (Entry (_, key, value, rest), result) = walk (rest, f (key, value, result))
    in
      walk (chain, seed)
    end

  fun mapChain f End = End
    | mapChain f (Entry (hash, key, value, rest)) =
        Entry (hash, key, f (key, value), mapChain f rest)

  fun foldi f seed (Table {buckets, ...}) = Array.foldl (foldChain f) seed (!buckets)
  fun appi f table = foldi (fn (key, value, ()) => f (key, value)) () table

  fun listWith item (Table {buckets, ...}) =
    Array.foldr (foldChain (fn (key, value, items) => item (key, value) :: items)) [] (!buckets)

  fun bucketSizes (Table {buckets, ...}) =
    let fun count chain = foldChain (fn (_, _, n) => n + 1) (chain, 0)
    in Array.foldr (fn (chain, sizes) => count chain :: sizes) [] (!buckets) end

  fun mapChains f (Table {hashing, missing, count, buckets = ref old}) =
    let val new = Array.tabulate (Array.length old, fn i => f (Array.sub (old, i)))
    in Table {hashing = hashing, missing = missing, count = ref (!count), buckets = ref new} end

  fun copy table = mapChains (fn chain => chain) table
  fun mapi f table = mapChains (mapChain f) table
  fun modifyi f (Table {buckets, ...}) = Array.modify (mapChain f) (!buckets)

  (* The count changes with each bucket, so that it is right even if `keep` raises an exception. *)
  fun filteri keep (Table {count, buckets, ...}) =
    let
      fun sift (End, dropped) = (count := !count - dropped; End)
        | sift (Entry (hash, key, value, rest), dropped) =
            if keep (key, value) then Entry (hash, key, value, sift (rest, dropped))
            else sift (rest, dropped + 1)
    in
      Array.modify (fn chain => sift (chain, 0)) (!buckets)
    end

  fun listItems table = listWith (fn (_, value) => value) table
  fun listItemsi table = listWith (fn entry => entry) table
  fun app f = appi (fn (_, value) => f value)
  fun map f = mapi (fn (_, value) => f value)
  fun fold f = foldi (fn (_, value, result) => f (value, result))
  fun modify f = modifyi (fn (_, value) => f value)
  fun filter f = filteri (fn (_, value) => f value)
end
