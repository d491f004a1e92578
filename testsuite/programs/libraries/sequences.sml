(* Sorting, queues, growing arrays, bit arrays and union-find, against lists. *)

local
  structure Sort = ArrayQSortFn (IntArray)
  structure Search = BSearchFn (IntArray)
  fun byKey ((a, _), (b, _)) = Int.compare (a, b)
  fun firsts ((a as (k, _)) :: rest) = a :: firsts (List.filter (fn (other, _) => other <> k) rest)
    | firsts [] = []
  fun sorts keys =
    let
      val tagged = ListPair.zip (keys, upTo (length keys))
      val model = insertionSort #1 tagged
      val (array, numbers) = (Array.fromList tagged, IntArray.fromList keys)
    in
      equal "sort" (ListMergeSort.sort (fn pair => byKey pair = GREATER) tagged, model);
      equal "uniqueSort" (ListMergeSort.uniqueSort byKey tagged, firsts model);
      equal "sorted" (ArrayQSort.sorted byKey array, tagged = model);
      ArrayQSort.sort byKey array;
      equal "ArrayQSort" (map #1 (Array.foldr op :: [] array), map #1 model);
      Sort.sort Int.compare numbers;
      equal "ArrayQSortFn" (IntArray.foldr op :: [] numbers, map #1 model);
      equal "bsearch"
        (Option.map #2 (Search.bsearch Int.compare (3, numbers)), List.find (fn k => k = 3) keys)
    end

  (* McIlroy's adversary decides the order as late as it can, which makes a plain quicksort
     quadratic. *)
  val count = 400
  val (values, decided, candidate, comparisons) = (Array.array (count, count), ref 0, ref 0, ref 0)
  fun value i = Array.sub (values, i)
  fun adversary (i, j) =
    ( comparisons := !comparisons + 1
    ; if value i = count andalso value j = count then
        (Array.update (values, if i = !candidate then i else j, !decided); decided := !decided + 1)
      else ()
    ; if value i = count then candidate := i else if value j = count then candidate := j else ()
    ; Int.compare (value i, value j) )
  val array = Array.fromList (upTo count)
in
  val () = app sorts [[], [1], upTo 40, rev (upTo 40), List.tabulate (200, fn _ => below 50)]
  val () = times (25, fn () => sorts (randomList (40, 1 + below 30)))
  val () = ArrayQSort.sort adversary array
  val () = check "adversary" (!comparisons < 45 * count andalso ArrayQSort.sorted adversary array)
  val () = ArrayQSort.sort (fn _ => List.nth ([LESS, EQUAL, GREATER], below 3)) array
  val () = equal "no order" (ListMergeSort.sort op > (Array.foldr op :: [] array), upTo count)
  val () = report "sorting"
end

local
  val queue = Queue.mkQueue ()
  fun step (n, model) =
    ( equal "contents" ((Queue.contents queue, Queue.foldl op :: [] queue), (model, rev model))
    ; equal "foldr" ((Queue.foldr op :: [] queue, Queue.length queue), (model, length model))
    ; case (below 10, model) of
        (0, _) => (Queue.delete (queue, isOdd); List.filter (not o isOdd) model)
      | (1, []) => (equal "empty" (raised (fn () => Queue.dequeue queue), "Dequeue"); [])
      | (choice, first :: rest) =>
          if choice < 4 then (equal "next" (Queue.next queue, SOME first); rest)
          else (Queue.enqueue (queue, n); model @ [n])
      | _ => (Queue.enqueue (queue, n); [n]) )
in
  val _ = foldl step [] (upTo 60)
  val () = equal "product" (ListXProd.map op + ([10, 20], [1, 2]), [11, 12, 21, 22])
  val () = report "queues"
end

local
  structure Mono = DynamicArrayFn (MonoArrayFn (type elem = string))
  open DynamicArray
  val a = array (0, 0)
  fun step (n, model) =
    let
      val i = below 30
      fun at j = List.nth (model, j) handle Subscript => 0
    in
      equal "contents" ((toList a, sub (a, i), foldr op :: [] a), (model, at i, model));
      if below 4 = 0 then (truncate (a, i); List.tabulate (Int.min (i, length model), at))
      else
        ( update (a, i, n)
        ; List.tabulate (Int.max (i + 1, length model), fn j => if j = i then n else at j) )
    end
in
  val _ = List.foldl step [] (upTo 60)
  val () =
    equal "negative"
      ( List.map raised [fn () => sub (a, ~1), fn () => (update (a, ~1, 0); 0)]
      , ["Subscript", "Subscript"] )
  val () =
    equal "subArray"
      (Mono.toList (Mono.subArray (Mono.fromList (["a", "b", "c"], ""), 1, 7)), ["b", "c"])
  val () = report "dynamic arrays"
end

local
  structure B = BitArray
  fun random () =
    let val count = below 140 in (count, List.filter (fn _ => below 2 = 0) (upTo count)) end
  fun round () =
    let
      val ((m, xs), (n, ys), k) = (random (), random (), below 140)
      val (a, b) = (B.bits (m, xs), B.bits (n, ys))
      fun is name (bits, count, test) =
        check name
          (B.equal (bits, B.tabulate (count, test)) andalso B.getBits bits = List.filter test (upTo count))
    in
      is "xorb" (B.xorb (a, b, k), k, fn i => has xs i <> has ys i);
      is "extend1" (B.extend1 (a, k), Int.max (m, k), fn i => i >= m orelse has xs i);
      is "<<" (B.<< (a, Word.fromInt k), m + k, fn i => has xs (i - k));
      is ">>" (B.>> (a, Word.fromInt k), Int.max (0, m - k), fn i => has xs (i + k));
      check "text" (B.eqBits (a, valOf (B.fromString (B.toString a))));
      B.union a b;
      B.complement a;
      is "in place" (a, m, not o has (xs @ ys))
    end
in
  val () = times (8, round)
  val () = equal "toString" (B.toString (B.bits (10, [0, 1, 9])), "203")
  val () = equal "beyond the end" (raised (fn () => B.setBit (B.array (3, false), 3)), "Subscript")
  val () = report "bit arrays"
end

local
  val cells = Vector.tabulate (20, fn i => URef.uRef [i])
  val classes = Array.tabulate (20, fn i => i)
  fun step () =
    let
      val (i, j) = (below 20, below 20)
      val (a, b) = (Array.sub (classes, i), Array.sub (classes, j))
      fun merge (xs, ys) = List.filter (has (xs @ ys)) (upTo 20)
    in
      equal "unify" (URef.unify merge (Vector.sub (cells, i), Vector.sub (cells, j)), a <> b);
      Array.modify (fn class => if class = a then b else class) classes;
      equal "contents"
        ( URef.!! (Vector.sub (cells, i))
        , List.filter (fn k => Array.sub (classes, k) = b) (upTo 20) )
    end

  val holder = PropList.newHolder ()
  val name = PropList.newProp (fn holder => holder, fn _ => "first")
  val flag = PropList.newFlag (fn holder => holder)
in
  val () = times (25, step)
  val () =
    equal "unset"
      ((#peekFn name holder, #getFn name holder, #getFn flag holder), (NONE, "first", false))
  val () = (#setFn flag (holder, true); #setFn name (holder, "second"))
  val () = equal "set" ((#peekFn name holder, #getFn flag holder), (SOME "second", true))
  val () =
    ( #setFn flag (holder, false); #clrFn name holder
    ; check "cleared" (not (PropList.hasProps holder)) )
  val () = report "union-find and properties"
end
