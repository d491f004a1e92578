signature OPTION =
sig
  include OPTION

  val isNone : 'a option -> bool
  val fold : ('a * 'b -> 'b) -> 'b -> 'a option -> 'b
end

structure Option : OPTION =
struct
  open Option

  fun isNone option = not (isSome option)

  fun fold f seed (SOME x) = f (x, seed)
    | fold _ seed NONE = seed
end
