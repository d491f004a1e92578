signature STRING =
sig
  include STRING

  val rev : string -> string
  val implodeRev : char list -> string
  val concatWithMap : string -> ('a -> string) -> 'a list -> string
end

structure String : STRING =
struct
  open String

  val implodeRev = implode o List.rev
  fun rev text = CharVector.tabulate (size text, fn i => sub (text, size text - 1 - i))
  fun concatWithMap separator f = concatWith separator o List.map f
end
