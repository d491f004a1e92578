(* Sorts numbers, with a parallel merge and a new array for each result. *)

structure Slice = ArraySlice

fun scramble i =
  let val x = Word.fromInt i * 0wx9E3779B97F4A7C15
  in Word.toInt (Word.>> (Word.xorb (x, Word.>> (x, 0w31)) * 0wxD6E8FEB86659FD93, 0w34))
  end

fun cut (slice, i) = (Slice.subslice (slice, 0, SOME i), Slice.subslice (slice, i, NONE))

(* How many elements are less than the key. *)
fun rank (slice, key : int) =
  let
    fun search (low, high) =
      if low = high then low
      else
        let val middle = (low + high) div 2
        in if Slice.sub (slice, middle) < key then search (middle + 1, high) else search (low, middle)
        end
  in
    search (0, Slice.length slice)
  end

fun mergeInTurn (a, b, target) =
  let
    fun loop (i, j) =
      if i < Slice.length a andalso (j = Slice.length b orelse Slice.sub (a, i) <= Slice.sub (b, j))
      then (Slice.update (target, i + j, Slice.sub (a, i)); loop (i + 1, j))
      else if j < Slice.length b then (Slice.update (target, i + j, Slice.sub (b, j)); loop (i, j + 1))
      else ()
  in
    loop (0, 0)
  end

fun merge (a, b, target) =
  if Slice.length target < 4096 then mergeInTurn (a, b, target)
  else if Slice.length a < Slice.length b then merge (b, a, target)
  else
    let
      val (a1, a2) = cut (a, Slice.length a div 2)
      val (b1, b2) = cut (b, rank (b, Slice.sub (a2, 0)))
      val (front, back) = cut (target, Slice.length a1 + Slice.length b1)
    in
      ignore (ForkJoin.par (fn () => merge (a1, b1, front), fn () => merge (a2, b2, back)))
    end

fun sort slice =
  if Slice.length slice < 2 then slice
  else
    let
      val (front, back) = cut (slice, Slice.length slice div 2)
      val (a, b) =
        if Slice.length slice < 1024 then (sort front, sort back)
        else ForkJoin.par (fn () => sort front, fn () => sort back)
      val target = Slice.full (ForkJoin.alloc (Slice.length slice))
    in
      merge (a, b, target);
      target
    end

val count = 2500000
val numbers = ForkJoin.alloc count
val () = ForkJoin.parform (0, count) (fn i => Array.update (numbers, i, scramble i))
val sorted = sort (Slice.full numbers)
val () = print (Int.toString (ForkJoin.reducem op+ 0 (0, count) (fn i => i mod 1000 * Slice.sub (sorted, i))) ^ "\n")
