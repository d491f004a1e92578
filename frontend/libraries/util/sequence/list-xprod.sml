signature LIST_XPROD =
sig
  val app : ('a * 'b -> unit) -> 'a list * 'b list -> unit
  val map : ('a * 'b -> 'c) -> 'a list * 'b list -> 'c list
  val fold : ('a * 'b * 'c -> 'c) -> 'c -> 'a list * 'b list -> 'c

  val appX : ('a * 'b -> unit) -> 'a list * 'b list -> unit
  val mapX : ('a * 'b -> 'c) -> 'a list * 'b list -> 'c list
  val foldX : ('a * 'b * 'c -> 'c) -> 'a list * 'b list -> 'c -> 'c
end

structure ListXProd : LIST_XPROD =
struct
  fun fold f seed (xs, ys) =
    foldl (fn (x, result) => foldl (fn (y, result) => f (x, y, result)) result ys) seed xs

  fun app f = fold (fn (x, y, ()) => f (x, y)) ()
  fun map f = rev o fold (fn (x, y, results) => f (x, y) :: results) []

  val appX = app
  val mapX = map
  fun foldX f lists seed = fold f seed lists
end
