structure UnivariateStats :>
sig
  type light
  type heavy
  type 'a sample
  type 'a evaluation

  val lempty : light sample
  val hempty : unit -> heavy sample
  val ladd : real * light sample -> light sample
  val hadd : real * heavy sample -> heavy sample
  val evaluate : 'a sample -> 'a evaluation

  val N : 'a evaluation -> int
  val n : 'a evaluation -> real
  val mean : 'a evaluation -> real
  val variance : 'a evaluation -> real
  val standardDeviation : 'a evaluation -> real
  val skew : 'a evaluation -> real
  val kurtosis : 'a evaluation -> real
  val median : heavy evaluation -> real
  val averageDeviation : heavy evaluation -> real
end =
struct
  type light = unit
  type heavy = real list

  (* `m2` to `m4` are the sums of those powers of the deviations from the mean. Sums of powers of
     the points themselves would cancel when the mean is large. *)
  type moments = {count : int, mean : real, m2 : real, m3 : real, m4 : real}
  type 'a sample = moments * 'a
  type 'a evaluation = 'a sample

  val none = {count = 0, mean = 0.0, m2 = 0.0, m3 = 0.0, m4 = 0.0}

  (* Pebay, "Formulas for robust, one-pass parallel computation of covariances and arbitrary-order
     statistical moments", 2008. *)
  fun add (x, {count, mean, m2, m3, m4}) =
    let
      val n = real (count + 1)
      val shift = (x - mean) / n
      val gain = (x - mean) * shift * real count
    in
      { count = count + 1
      , mean = mean + shift
      , m2 = m2 + gain
      , m3 = m3 + shift * (gain * (n - 2.0) - 3.0 * m2)
      , m4 = m4 + shift * (shift * (gain * (n * n - 3.0 * n + 3.0) + 6.0 * m2) - 4.0 * m3) }
    end

  val lempty = (none, ())
  fun hempty () = (none, [])
  fun ladd (x, (moments, ())) = (add (x, moments), ())
  fun hadd (x, (moments, points)) = (add (x, moments), x :: points)
  fun evaluate sample = sample

  fun moments ((moments, _) : 'a sample) = moments
  fun N sample = #count (moments sample)
  fun n sample = real (N sample)
  fun mean sample = if N sample = 0 then 0.0 / 0.0 else #mean (moments sample)
  fun variance sample = #m2 (moments sample) / real (Int.max (0, N sample - 1))
  fun standardDeviation sample = Math.sqrt (variance sample)
  fun skew sample = #m3 (moments sample) / (n sample * variance sample * standardDeviation sample)
  fun kurtosis sample = #m4 (moments sample) / (n sample * variance sample * variance sample) - 3.0
  fun median (_, points) = RealOrderStats.median (Array.fromList points)

  fun averageDeviation (sample as (_, points)) =
    foldl (fn (x, sum) => sum + abs (x - mean sample)) 0.0 points / n sample
end
