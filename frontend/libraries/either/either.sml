signature EITHER =
sig
  datatype ('a, 'b) either = INL of 'a | INR of 'b

  val isLeft : ('a, 'b) either -> bool
  val isRight : ('a, 'b) either -> bool
  val asLeft : ('a, 'b) either -> 'a option
  val asRight : ('a, 'b) either -> 'b option
  val map : ('a -> 'c) * ('b -> 'd) -> ('a, 'b) either -> ('c, 'd) either
  val mapLeft : ('a -> 'c) -> ('a, 'b) either -> ('c, 'b) either
  val mapRight : ('b -> 'c) -> ('a, 'b) either -> ('a, 'c) either
  val app : ('a -> unit) * ('b -> unit) -> ('a, 'b) either -> unit
  val appLeft : ('a -> unit) -> ('a, 'b) either -> unit
  val appRight : ('b -> unit) -> ('a, 'b) either -> unit
  val fold : ('a * 'c -> 'c) * ('b * 'c -> 'c) -> 'c -> ('a, 'b) either -> 'c
  val proj : ('a, 'a) either -> 'a
  val partition : ('a, 'b) either list -> 'a list * 'b list
end

structure Either : EITHER =
struct
  datatype ('a, 'b) either = INL of 'a | INR of 'b

  fun cases (left, _) (INL a) = left a
    | cases (_, right) (INR b) = right b

  fun isLeft either = cases (fn _ => true, fn _ => false) either
  fun isRight either = not (isLeft either)
  fun asLeft either = cases (SOME, fn _ => NONE) either
  fun asRight either = cases (fn _ => NONE, SOME) either
  fun map (left, right) = cases (INL o left, INR o right)
  fun mapLeft f = cases (INL o f, INR)
  fun mapRight f = cases (INL, INR o f)
  val app = cases
  fun appLeft f = cases (f, ignore)
  fun appRight f = cases (ignore, f)
  fun fold (left, right) seed = cases (fn a => left (a, seed), fn b => right (b, seed))
  fun proj either = cases (fn a => a, fn b => b) either
  fun partition eithers = (List.mapPartial asLeft eithers, List.mapPartial asRight eithers)
end
