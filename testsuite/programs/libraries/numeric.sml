(* The generators' sequences are those of the SML/NJ library, whatever the default types. *)

(* The first output of the reference implementation of MT19937-64. *)
val twister = Random.fromList [0wx12345, 0wx23456, 0wx34567, 0wx45678]
val () = equal "MT19937-64" (Random.randNativeWord twister, 0w7266447313870364031)

val rand = Random.rand (1, 2)
val () = say (ints (List.tabulate (4, fn _ => Random.randRange (0, 999) rand)))
val () = say (Real.fmt (StringCvt.FIX (SOME 6)) (Random.randReal (Random.rand (1, 2))))
val () =
  say (ints (List.tabulate (2, (fn next => fn _ => Word.toInt (next ())) (Rand.mkRandom 0w1))))

val copy = Random.fromString (Random.toString rand)
val () =
  equal "saved"
    ( List.tabulate (400, fn _ => Random.randInt copy)
    , List.tabulate (400, fn _ => Random.randInt rand) )
val () = equal "damaged" (raised (fn () => Random.fromString "AAAA"), "Fail")
val () = check "randNat" (List.all (fn _ => Random.randNat rand >= 0) (upTo 20))

val widest = (getOpt (Int.minInt, ~1000), getOpt (Int.maxInt, 1000))
val draws = List.tabulate (20, fn _ => Random.randRange widest rand)
val () =
  check "the widest range"
    (List.exists (fn n => n < 0) draws andalso List.exists (fn n => n > 0) draws)
val () = equal "an empty range" (raised (fn () => Random.randRange (1, 0) rand), "Fail")

fun selects () =
  let
    val xs = 0 :: randomList (20, 10)
    val rank = below (length xs)
  in
    equal "select"
      ( round (RealOrderStats.select (Array.fromList (map real xs), rank))
      , List.nth (insertionSort (fn x => x) xs, rank) )
  end
val () = times (20, selects)
val () = report "numbers"

local
  open UnivariateStats
  val sample = evaluate (foldl hadd (hempty ()) [1.0, 2.0, 4.0, 9.0])
  fun show f = Real.fmt (StringCvt.FIX (SOME 3)) (f sample)
in
  val () =
    say (String.concatWith " " (map show [mean, variance, skew, kurtosis, median, averageDeviation]))
end
