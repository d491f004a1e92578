signature ATOM =
sig
  type atom

  val atom : string -> atom
  val atom' : substring -> atom
  val toString : atom -> string
  val hash : atom -> word
  val same : atom * atom -> bool
  val sameAtom : atom * atom -> bool
  val compare : atom * atom -> order
  val lexCompare : atom * atom -> order
end

structure Atom :> ATOM =
struct
  (* Each text has one atom, so its number identifies it. *)
  datatype atom = Atom of {hash : word, number : int, text : string}

  val atoms : (unit, unit, atom) Buckets.table = Buckets.mkTable () (0, LibBase.NotFound)

  fun toString (Atom {text, ...}) = text
  fun hash (Atom {hash, ...}) = hash

  (*@inline*)
  fun intern (code, hasText, makeText) =
    let
      val Buckets.Table {buckets, count, ...} = atoms
      fun search (Buckets.Entry (h, (), atom, rest)) =
            if h = code andalso hasText (toString atom) then atom else search rest
        | search Buckets.End =
            let val atom = Atom {hash = code, number = !count, text = makeText ()}
            in Buckets.add (atoms, code, (), atom); atom end
    in
      search (Buckets.chainOf (!buckets, code))
    end

  fun atom text = intern (HashString.hashString text, fn known => known = text, fn () => text)

  fun atom' text =
    intern
      ( HashString.hashSubstring text
      , fn known => size known = Substring.size text andalso Substring.isPrefix known text
      , fn () => Substring.string text )

  fun same (Atom one, Atom other) = #number one = #number other
  val sameAtom = same
  fun lexCompare (one, other) = String.compare (toString one, toString other)

  fun compare (one, other) =
    if hash one < hash other then LESS
    else if hash one > hash other then GREATER
    else if same (one, other) then EQUAL
    else lexCompare (one, other)
end
