structure ForkJoin =
struct
  fun par (left, right) = (left (), right ())
  val fork = par
  fun pareduce (low, high : int) zero step _ =
    let fun loop (i, sum) = if i < high then loop (i + 1, step (i, sum)) else sum
    in loop (low, zero)
    end
  fun reducem combine zero range f = pareduce range zero (fn (i, sum) => combine (sum, f i)) combine
  fun parform range f = pareduce range () (fn (i, ()) => f i) ignore
  fun parfor (_ : int) = parform
  val alloc = MLton.Parallel.Unsafe.arrayUninit
end
