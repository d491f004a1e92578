(* A merge sort on every core. `parallel-sort 10000000` sorts ten million numbers, and prints five.

   The halves are sorted at the same time, and so are the halves of each merge. Tasks write to
   different slices, so the result is the same on any number of workers. *)

structure Slice = ArraySlice

fun cut (slice, i) = (Slice.subslice (slice, 0, SOME i), Slice.subslice (slice, i, NONE))
fun halve slice = cut (slice, Slice.length slice div 2)

(* Cuts a sorted slice before the first element that is not `isEarly`. *)
fun cutWhere isEarly slice =
  let
    fun search (low, high) =
      if low = high then low
      else
        let val middle = (low + high) div 2
        in if isEarly (Slice.sub (slice, middle)) then search (middle + 1, high) else search (low, middle)
        end
  in
    cut (slice, search (0, Slice.length slice))
  end

fun sort less items =
  let
    fun mergeInTurn (a, b, target) =
      let
        val (i, j) = (ref 0, ref 0)
        fun take (slice, next) = Slice.sub (slice, !next) before next := !next + 1
        fun isFromB () =
          !i = Slice.length a orelse !j < Slice.length b andalso less (Slice.sub (b, !j), Slice.sub (a, !i))
      in
        Slice.modify (fn _ => if isFromB () then take (b, j) else take (a, i)) target
      end

    (* A short merge is quicker without the searches. The fork itself needs no cut-off. *)
    fun merge (a, b, target) =
      if Slice.length target < 2000 then mergeInTurn (a, b, target)
      else if Slice.length a < Slice.length b then merge (b, a, target)
      else
        let
          val (a1, a2) = halve a
          val (b1, b2) = cutWhere (fn x => less (x, Slice.sub (a2, 0))) b
          val (front, back) = cut (target, Slice.length a1 + Slice.length b1)
        in
          ignore (ForkJoin.par (fn () => merge (a1, b1, front), fn () => merge (a2, b2, back)))
        end

    (* Both start with the same elements, and swap their roles at each level. *)
    fun sortInto (target, spare) =
      if Slice.length target < 2 then ()
      else
        let val ((a, b), (front, back)) = (halve spare, halve target)
        in
          ignore (ForkJoin.par (fn () => sortInto (a, front), fn () => sortInto (b, back)));
          merge (a, b, target)
        end

    val spare = Array.tabulate (Array.length items, fn i => Array.sub (items, i))
  in
    sortInto (Slice.full items, Slice.full spare)
  end

val count = case map Int.fromString (CommandLine.arguments ()) of [SOME n] => Int.max (n, 1) | _ => 1000000

val numbers = ForkJoin.alloc count
val () = ForkJoin.parform (0, count) (fn i => Array.update (numbers, i, i * 2654435761 mod count))
val () = sort op< numbers

fun quartile n = Int.toString (Array.sub (numbers, (count - 1) * n div 4))
fun isInOrder i = Array.sub (numbers, i - 1) <= Array.sub (numbers, i)
val isSorted = ForkJoin.reducem (fn (a, b) => a andalso b) true (1, count) isInOrder
val () = print (String.concatWith " " (List.tabulate (5, quartile)) ^ (if isSorted then ": sorted\n" else ": not sorted\n"))
