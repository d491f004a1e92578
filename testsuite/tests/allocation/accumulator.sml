(* A numeric loop through `foldl` with a tuple accumulator allocates nothing for each element, even
   where the function that it calls is not known. *)

fun allocation work =
  let val start = MLton.GC.Statistics.bytesAllocated ()
  in work (); MLton.GC.Statistics.bytesAllocated () - start
  end

val steps : (real * (real * real * int) -> real * real * int) list ref =
  ref
    [ fn (x, (sum, squares, count)) => (sum + x, squares + x * x, count + 1)
    , fn (x, (low, high, count)) => (Real.min (low, x), Real.max (high, x), count + 1) ]
val total = ref 0.0

fun known numbers () =
  let val (sum, count) = foldl (fn (x, (sum, count)) => (sum + x, count + 1)) (0.0, 0) numbers
  in total := !total + sum / real count
  end

fun unknown numbers () =
  app (fn step => let val (a, b, count) = foldl step (0.0, 0.0, 0) numbers in total := !total + a + b + real count end)
    (!steps)

val (few, many) = (List.tabulate (10, real), List.tabulate (100000, real))

fun report (name, loop) =
  print (name ^ ": " ^ IntInf.toString (allocation (loop many) - allocation (loop few)) ^ " bytes more\n")

val () = app report [("known", known), ("unknown", unknown)]
val () = if !total > 0.0 then () else raise Fail "the loops did not run"
