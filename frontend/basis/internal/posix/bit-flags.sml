(* `BIT_FLAGS` over a C `int`, with the representation left open for the rest of `Posix`. *)

functor BitFlags (val all : int32) =
struct
  datatype flags = Flags of int32

  fun bits (Flags value) = value
  fun masked value = Flags (Libc.andb (value, all))

  fun toWord set = Libc.toWord (bits set)
  fun fromWord word = masked (Libc.fromWord word)
  fun flags sets = Flags (List.foldl (fn (set, union) => Libc.orb (bits set, union)) 0 sets)
  fun intersect sets =
    Flags (List.foldl (fn (set, common) => Libc.andb (bits set, common)) all sets)
  fun clear (Flags unwanted, Flags set) = Flags (Libc.andb (~1 - unwanted, set))
  fun allSet (Flags wanted, Flags set) = Libc.andb (wanted, set) = wanted
  fun anySet (Flags wanted, Flags set) = Libc.andb (wanted, set) <> 0

  val all = Flags all
end
