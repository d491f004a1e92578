signature FIFO =
sig
  type 'a fifo
  exception Dequeue

  val empty : 'a fifo
  val enqueue : 'a fifo * 'a -> 'a fifo
  val dequeue : 'a fifo -> 'a fifo * 'a
  val next : 'a fifo -> ('a * 'a fifo) option
  val delete : 'a fifo * ('a -> bool) -> 'a fifo

  val isEmpty : 'a fifo -> bool
  val length : 'a fifo -> int
  val head : 'a fifo -> 'a
  val peek : 'a fifo -> 'a option
  val contents : 'a fifo -> 'a list

  val app : ('a -> unit) -> 'a fifo -> unit
  val map : ('a -> 'b) -> 'a fifo -> 'b fifo
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a fifo -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a fifo -> 'b
end

structure Fifo : FIFO =
struct
  (* The oldest elements in order, and the newest in reverse. The first list is empty only if both
     are, so a look at the head takes constant time. *)
  datatype 'a fifo = Fifo of 'a list * 'a list
  exception Dequeue

  val empty = Fifo ([], [])

  fun enqueue (Fifo ([], _), x) = Fifo ([x], [])
    | enqueue (Fifo (old, new), x) = Fifo (old, x :: new)

  fun next (Fifo ([], _)) = NONE
    | next (Fifo ([x], new)) = SOME (x, Fifo (rev new, []))
    | next (Fifo (x :: old, new)) = SOME (x, Fifo (old, new))

  fun dequeue fifo = case next fifo of SOME (x, rest) => (rest, x) | NONE => raise Dequeue

  fun peek (Fifo (x :: _, _)) = SOME x
    | peek (Fifo ([], _)) = NONE

  fun head fifo = case peek fifo of SOME x => x | NONE => raise Dequeue
  fun isEmpty (Fifo (old, _)) = null old
  fun length (Fifo (old, new)) = List.length old + List.length new
  fun contents (Fifo (old, new)) = old @ rev new

  fun delete (fifo, test) = Fifo (List.filter (not o test) (contents fifo), [])
  fun app f = List.app f o contents
  fun map f fifo = Fifo (List.map f (contents fifo), [])
  fun foldl f seed (Fifo (old, new)) = List.foldr f (List.foldl f seed old) new
  fun foldr f seed (Fifo (old, new)) = List.foldr f (List.foldl f seed new) old
end
