(* Each of these reorders its argument. *)
structure RealOrderStats :
sig
  val select : real array * int -> real
  val select' : real ArraySlice.slice * int -> real
  val median : real array -> real
  val median' : real ArraySlice.slice -> real
end =
struct
  (* Hoare's selection, with pivots from a fixed pseudo-random sequence. *)
  fun select' (slice, rank) =
    let
      fun at i : real = ArraySlice.sub (slice, i)
      fun swap (i, j) =
        let val x = at i in ArraySlice.update (slice, i, at j); ArraySlice.update (slice, j, x) end

      fun between (first, last, seed) =
        let
          val pivot = at (Rand.range (first, last) seed)
          (* What is before `low` is less than the pivot, and what is after `high` is greater. *)
          fun sweep (low, i, high) =
            if i > high then (low, high)
            else if at i < pivot then (swap (low, i); sweep (low + 1, i + 1, high))
            else if at i > pivot then (swap (i, high); sweep (low, i, high - 1))
            else sweep (low, i + 1, high)
          val (low, high) = sweep (first, first, last)
        in
          if rank < low then between (first, low - 1, Rand.random seed)
          else if rank > high then between (high + 1, last, Rand.random seed)
          else pivot
        end
    in
      if rank < 0 orelse rank >= ArraySlice.length slice then raise Subscript
      else between (0, ArraySlice.length slice - 1, Rand.random Rand.randMin)
    end

  fun median' slice =
    let
      val count = ArraySlice.length slice
      val upper = select' (slice, count div 2)
    in
      if count mod 2 = 1 then upper else (select' (slice, count div 2 - 1) + upper) / 2.0
    end

  fun select (array, rank) = select' (ArraySlice.full array, rank)
  fun median array = median' (ArraySlice.full array)
end
