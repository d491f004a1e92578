(* Reals at their edges: zeros, infinities, NaNs, and rounding to integers. *)

val exact = Real.fmt StringCvt.EXACT
fun attempt text = text () handle e => exnName e
fun line words = print (String.concatWith " " words ^ "\n")
val (infinity, nan) = (Real.posInf, Real.posInf - Real.posInf)

val () =
  List.app
    (fn x =>
      line (exact x ^ ":" :: map (fn round => attempt (fn () => Int.toString (round x))) [floor, ceil, trunc, round]
            @ map (fn round => exact (round x)) [Real.realFloor, Real.realCeil, Real.realTrunc, Real.realRound]))
    [2.5, 3.5, ~0.5, ~2.7, 0.49999999999999994, 1E19, infinity, nan]

val () =
  line
    ("rem:" :: map (exact o Real.rem)
       [(7.5, 2.0), (~7.5, 2.0), (1E300, 7.0), (1.0, infinity), (1.0, 0.0)])
val () =
  line
    ("nextAfter:" :: map (exact o Real.nextAfter)
       [(1.0, 2.0), (0.0, ~1.0), (Real.maxFinite, infinity), (infinity, 0.0)])
val () =
  line ("min and max:" :: map exact [Real.min (nan, 1.0), Real.max (1.0, nan), Real.max (nan, nan)])
val () = line ("one rounding:" :: map exact [Real.*+ (0.1, 10.0, ~1.0), Real.*- (0.1, 10.0, 1.0)])
val () =
  line ("pow:" :: map (exact o Math.pow) [(1.0, infinity), (nan, 0.0), (~8.0, 0.5), (~0.0, ~1.0)])
val () =
  line
    ("others:" :: map exact
       [Math.cosh (~infinity), Math.sqrt ~0.0, Math.ln 0.0, Math.atan2 (0.0, ~1.0)])
val () = line ["compare:", attempt (fn () => (ignore (Real.compare (nan, 1.0)); "ordered"))]
val () =
  line
    ("checkFloat:" :: map (fn x => attempt (fn () => exact (Real.checkFloat x)))
       [1.0, infinity, nan])

val () =
  List.app
    (fn x => let val {man, exp} = Real.toManExp x
             in
               line
                 [ "toManExp:", exact man, Int.toString exp
                 , exact (Real.fromManExp {man = man, exp = exp}) ]
             end)
    [12.0, Real.minPos]

val large = IntInf.pow (2, 100) + IntInf.pow (2, 47)
val () =
  line
    ("ties to even:" :: map (fn n => IntInf.toString (Real.toLargeInt IEEEReal.TO_ZERO (Real.fromLargeInt n) - IntInf.pow (2, 100)))
       [large, large + 1])

val narrow = Real32.fmt StringCvt.EXACT
val () =
  line
    ("Real32:" :: map (fn mode => narrow (Real32.fromLarge mode 0.1))
       [IEEEReal.TO_NEAREST, IEEEReal.TO_ZERO])
val () =
  line ("Real32 limits:" :: map narrow [Real32.maxFinite, Real32.minPos, Real32.fromInt 16777217])

val () = IEEEReal.setRoundingMode IEEEReal.TO_POSINF
val up = valOf (Real.fromString "1") / 3.0
val () = IEEEReal.setRoundingMode IEEEReal.TO_NEAREST
val () = line ["a third:", exact (1.0 / 3.0), exact up]
