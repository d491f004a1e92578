signature QUEUE =
sig
  type 'a queue
  exception Dequeue

  val mkQueue : unit -> 'a queue
  val clear : 'a queue -> unit
  val enqueue : 'a queue * 'a -> unit
  val dequeue : 'a queue -> 'a
  val next : 'a queue -> 'a option
  val delete : 'a queue * ('a -> bool) -> unit

  val isEmpty : 'a queue -> bool
  val length : 'a queue -> int
  val head : 'a queue -> 'a
  val peek : 'a queue -> 'a option
  val contents : 'a queue -> 'a list

  val app : ('a -> unit) -> 'a queue -> unit
  val map : ('a -> 'b) -> 'a queue -> 'b queue
  val foldl : ('a * 'b -> 'b) -> 'b -> 'a queue -> 'b
  val foldr : ('a * 'b -> 'b) -> 'b -> 'a queue -> 'b
end

structure Queue :> QUEUE =
struct
  type 'a queue = 'a Fifo.fifo ref
  exception Dequeue = Fifo.Dequeue

  fun mkQueue () = ref Fifo.empty
  fun clear queue = queue := Fifo.empty
  fun enqueue (queue, x) = queue := Fifo.enqueue (!queue, x)
  fun dequeue queue = let val (rest, x) = Fifo.dequeue (!queue) in queue := rest; x end
  fun delete (queue, test) = queue := Fifo.delete (!queue, test)

  fun isEmpty queue = Fifo.isEmpty (!queue)
  fun next queue = if isEmpty queue then NONE else SOME (dequeue queue)
  fun length queue = Fifo.length (!queue)
  fun head queue = Fifo.head (!queue)
  fun peek queue = Fifo.peek (!queue)
  fun contents queue = Fifo.contents (!queue)

  fun app f queue = Fifo.app f (!queue)
  fun map f queue = ref (Fifo.map f (!queue))
  fun foldl f seed queue = Fifo.foldl f seed (!queue)
  fun foldr f seed queue = Fifo.foldr f seed (!queue)
end
