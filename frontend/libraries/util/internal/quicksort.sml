(* Introsort: quicksort, with insertion for short ranges, and heapsort for a range whose pivots have
   been bad too often. Elements move only by exchange and every scan has a bound, so a comparison
   that raises an exception or is no order still leaves a permutation. *)

functor Quicksort
  (type 'a array
   type 'a elem
   val length : 'a array -> int64
   val get : 'a array * int64 -> 'a elem
   val set : 'a array * int64 * 'a elem -> unit) =
struct
  val op + = Index.+
  val op - = Index.-
  val op * = Index.*

  val shortRange : int64 = 12
  val longRange : int64 = 128

  fun sort compare array =
    let
      fun at i = get (array, i)
      fun put (i, x) = set (array, i, x)
      fun swap (i, j) = let val x = at i in put (i, at j); put (j, x) end
      fun less (x, y) = case compare (x, y) of LESS => true | _ => false

      (* A range includes `low`, but not `high`. *)
      fun insertionSort (low, high) =
        let
          fun sink (i, x) =
            if i > low andalso less (x, at (i - 1)) then
              (put (i, at (i - 1)); put (i - 1, x); sink (i - 1, x))
            else ()
          fun from i = if i < high then (sink (i, at i); from (i + 1)) else ()
        in
          from (low + 1)
        end

      fun heapsort (low, high) =
        let
          fun sift (i, high) =
            let
              val left = 2 * i - low + 1
              val child =
                if left + 1 < high andalso less (at left, at (left + 1)) then left + 1 else left
            in
              if child < high andalso less (at i, at child) then
                (swap (i, child); sift (child, high))
              else ()
            end
          fun build i = if i >= low then (sift (i, high); build (i - 1)) else ()
          fun drain i = if i > low then (swap (low, i); sift (low, i); drain (i - 1)) else ()
        in
          build (high - 1); drain (high - 1)
        end

      fun median (i, j, k) =
        if less (at i, at j) then
          (if less (at j, at k) then j else if less (at i, at k) then k else i)
        else if less (at i, at k) then i
        else if less (at j, at k) then k
        else j

      fun choosePivot (low, high) =
        let
          val (middle, step) = (Int64.quot (low + high, 2), Int64.quot (high - low, 8))
          fun around i = median (i - step, i, i + step)
        in
          if high - low < longRange then median (low + step, middle, high - 1 - step)
          else median (around (low + step), around middle, around (high - 1 - step))
        end

      (* Moves to the front the elements that `goesFirst`, and says where the others start. *)
      (*@inline*)
      fun partition (goesFirst, low, high) =
        let
          fun up (i, j) =
            if i > j then i else if goesFirst (at i) then up (i + 1, j) else down (i, j)
          and down (i, j) =
            if i >= j then i
            else if goesFirst (at j) then (swap (i, j); up (i + 1, j - 1))
            else down (i, j - 1)
        in
          up (low, high - 1)
        end

      (* No element of a range is less than the one before the range. If the pivot equals that one,
         then all that equal it are in place once they are at the front. *)
      fun quicksort (low, high, budget) =
        if high - low <= shortRange then insertionSort (low, high)
        else if budget = 0 then heapsort (low, high)
        else
          let
            val pivot = (swap (low, choosePivot (low, high)); at low)
          in
            if low > 0 andalso not (less (at (low - 1), pivot)) then
              quicksort (partition (fn x => not (less (pivot, x)), low + 1, high), high, budget - 1)
            else
              let
                val split = partition (fn x => less (x, pivot), low + 1, high)
              in
                swap (low, split - 1);
                quicksort (low, split - 1, budget - 1);
                quicksort (split, high, budget - 1)
              end
          end

      fun depthBudget count : int64 =
        if count = 0 then 0 else 2 + depthBudget (Int64.quot (count, 2))
      val count = length array
    in
      quicksort (0, count, depthBudget count)
    end

  fun sorted compare array =
    let
      fun at i = get (array, i)
      fun from i =
        i >= length array
        orelse (compare (at (i - 1), at i) <> GREATER andalso from (i + 1))
    in
      from 1
    end
end
