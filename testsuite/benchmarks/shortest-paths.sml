(* Dijkstra's algorithm on a random graph, with a polymorphic pairing heap. *)
datatype 'a heap = Empty | Heap of 'a * 'a heap list

fun meld _ (Empty, heap) = heap
  | meld _ (heap, Empty) = heap
  | meld precedes (one as Heap (x, xs), other as Heap (y, ys)) =
      if precedes (x, y) then Heap (x, other :: xs) else Heap (y, one :: ys)

fun meldAll _ [] = Empty
  | meldAll _ [heap] = heap
  | meldAll precedes (a :: b :: rest) = meld precedes (meld precedes (a, b), meldAll precedes rest)

val seed = ref 1
fun random bound = (seed := (!seed * 1021 + 24631) mod 1000003; !seed mod bound)

fun distances (graph, source) =
  let
    val best = Array.array (Vector.length graph, NONE)
    fun nearer ((a, _), (b : int, _ : int)) = a <= b
    fun search Empty = best
      | search (Heap ((distance, node), rest)) =
          let
            fun offer ({target, cost}, queue) =
              if isSome (Array.sub (best, target)) then queue
              else meld nearer (Heap ((distance + cost, target), []), queue)
          in
            case Array.sub (best, node) of
              SOME _ => search (meldAll nearer rest)
            | NONE =>
                ( Array.update (best, node, SOME distance)
                ; search (foldl offer (meldAll nearer rest) (Vector.sub (graph, node))) )
          end
  in
    search (Heap ((0, source), []))
  end

fun main sources =
  let
    val nodes = 50000
    fun edge _ = {target = random nodes, cost = 1 + random 100}
    val graph = Vector.tabulate (nodes, fn _ => List.tabulate (5, edge))
    fun report source =
      print (Int.toString (Array.foldl (fn (d, sum) => sum + getOpt (d, 0)) 0 (distances (graph, source))) ^ "\n")
  in
    app report (List.tabulate (sources, fn i => i))
  end

val () = main 12
