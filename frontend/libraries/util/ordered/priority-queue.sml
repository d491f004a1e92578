signature PRIORITY =
sig
  type priority
  type item

  val compare : priority * priority -> order
  val priority : item -> priority
end

signature MONO_PRIORITYQ =
sig
  type item
  type queue

  val empty : queue
  val singleton : item -> queue
  val fromList : item list -> queue
  val insert : item * queue -> queue
  val merge : queue * queue -> queue
  val remove : queue -> item * queue
  val next : queue -> (item * queue) option
  val findAndRemove : queue * (item -> bool) -> (item * queue) option
  val delete : queue * (item -> bool) -> queue
  val numItems : queue -> int
  val isEmpty : queue -> bool
end

(* A leftist heap, with the greatest priority at its root. *)
functor LeftPriorityQFn (P : PRIORITY) : MONO_PRIORITYQ =
struct
  type item = P.item

  (* A node's rank is the length of its rightmost path, and no path is shorter. *)
  datatype heap = Leaf | Node of int * heap * item * heap
  datatype queue = Queue of int * heap

  fun rank Leaf = 0
    | rank (Node (rank, _, _, _)) = rank

  fun node (a, item, b) =
    if rank a >= rank b then Node (rank b + 1, a, item, b) else Node (rank a + 1, b, item, a)

  fun meld (heap, Leaf) = heap
    | meld (Leaf, heap) = heap
    | meld (one as Node (_, l, x, r), other as Node (_, l', y, r')) =
        case P.compare (P.priority x, P.priority y) of
          GREATER => node (l, x, meld (r, other))
        | _ => node (l', y, meld (one, r'))

  val empty = Queue (0, Leaf)
  fun singleton item = Queue (1, Node (1, Leaf, item, Leaf))
  fun merge (Queue (m, one), Queue (n, other)) = Queue (m + n, meld (one, other))
  fun insert (item, queue) = merge (singleton item, queue)
  fun numItems (Queue (count, _)) = count
  fun isEmpty queue = numItems queue = 0

  (* Merging in rounds of pairs takes linear time. *)
  fun fromList items =
    let
      fun round (a :: b :: rest, merged) = round (rest, merge (a, b) :: merged)
        | round ([queue], []) = queue
        | round ([], []) = empty
        | round (odd, merged) = round (odd @ merged, [])
    in
      round (rev (map singleton items), [])
    end

  fun next (Queue (_, Leaf)) = NONE
    | next (Queue (count, Node (_, l, item, r))) = SOME (item, Queue (count - 1, meld (l, r)))

  fun remove queue = case next queue of SOME result => result | NONE => raise Empty

  fun findAndRemove (queue, test) =
    let
      fun search (queue, passed) =
        case next queue of
          NONE => NONE
        | SOME (item, rest) =>
            if test item then SOME (item, merge (fromList passed, rest))
            else search (rest, item :: passed)
    in
      search (queue, [])
    end

  fun delete (Queue (_, heap), test) =
    let
      fun keep (Leaf, kept) = kept
        | keep (Node (_, l, item, r), kept) =
            keep (l, keep (r, if test item then kept else item :: kept))
    in
      fromList (keep (heap, []))
    end
end
