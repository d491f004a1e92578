(* test: whole *)
(* test: runtime procs 3 force-steals nursery 16k *)
(* Tasks share young and old data of every shape while collections of both kinds come and go. *)
datatype tree = Leaf | Node of tree * string * tree
fun build 0 = Leaf
  | build n = let val (l, r) = ForkJoin.par (fn () => build (n - 1), fn () => build (n div 2)) in Node (l, Int.toString n, r) end
fun weigh Leaf = 0 | weigh (Node (l, text, r)) = weigh l + size text + weigh r

fun parity base =
  let fun even 0 = base | even n = odd (n - 1) and odd 0 = 0 | odd n = even (n - 1) in (even, odd) end

val table = Array.array (20000, NONE)
val common = build 8
val weak = MLton.Weak.new common
val () = ForkJoin.parfor 1 (0, 24) (fn i =>
  let val own = (build (i mod 7), Vector.tabulate (600 * (i mod 2), fn _ => common), parity i)
  in
    Array.update (table, 800 * i, SOME own);
    if i mod 8 = 0 then MLton.GC.collect () else ()
  end)

fun total (NONE, sum) = sum
  | total (SOME (tree, copies, (even, odd)), sum) =
      sum + weigh tree + even 4 + odd 3 + Vector.foldl (fn (t, n) => if MLton.eq (t, common) then n + 1 else n) 0 copies
val () = print (Int.toString (Array.foldl total 0 table) ^ " " ^ Bool.toString (isSome (MLton.Weak.get weak)) ^ "\n")
val () = print (Int.toString (weigh common) ^ "\n")

(* Copies within a task, where numbers move whole: every length around a block, and overlaps both ways. *)
fun copiesAgree (make, equal) =
  let
    fun agrees (count, from, to) =
      let
        val a = Array.tabulate (48, make)
        fun expected i = make (if i >= to andalso i < to + count then i - to + from else i)
      in
        ArraySlice.copy {src = ArraySlice.slice (a, from, SOME count), dst = a, di = to};
        Array.foldli (fn (i, x, all) => all andalso equal (x, expected i)) true a
      end
  in
    List.all (fn count => List.all agrees [(count, 0, 1), (count, 3, 0), (count, 1, 20)]) (List.tabulate (20, fn i => i))
  end
fun allCopiesAgree () =
  copiesAgree (Int16.fromInt, op =) andalso copiesAgree (Word32.fromInt, op =) andalso copiesAgree (real, Real.==)
val () = print (Debug.show (ForkJoin.par (allCopiesAgree, allCopiesAgree)) ^ "\n")
