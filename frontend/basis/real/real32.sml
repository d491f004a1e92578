structure Real32 = Reals (
  type real = real32

  structure Math =
  struct
    type real = real

    val pi : real = 3.14159265358979323846
    val e : real = 2.71828182845904523536
    val sqrt = _prim "real.sqrt" : real -> real
    val sin = _import "sinf" pure : real -> real;
    val cos = _import "cosf" pure : real -> real;
    val tan = _import "tanf" pure : real -> real;
    val asin = _import "asinf" pure : real -> real;
    val acos = _import "acosf" pure : real -> real;
    val atan = _import "atanf" pure : real -> real;
    val atan2 = _import "atan2f" pure : real * real -> real;
    val exp = _import "expf" pure : real -> real;
    val pow = _import "powf" pure : real * real -> real;
    val ln = _import "logf" pure : real -> real;
    val log10 = _import "log10f" pure : real -> real;
    val sinh = _import "sinhf" pure : real -> real;
    val cosh = _import "coshf" pure : real -> real;
    val tanh = _import "tanhf" pure : real -> real;
  end

  val precision = 24
  val zero : real = 0.0
  val one : real = 1.0
  val maxFinite : real = 3.4028235E38
  val minPos : real = 1.4E~45
  val minNormalPos : real = 1.17549435E~38
  val posInf = (_prim "real.from_bits" : word64 -> real) 0wx7F800000
  val negInf = (_prim "real.from_bits" : word64 -> real) 0wxFF800000
  val nan = (_prim "real.from_bits" : word64 -> real) 0wx7FC00000
  val signMask : word64 = 0wx80000000

  val fusedMultiplyAdd = _import "fmaf" pure : real * real * real -> real;
  val toLarge = _prim "real.convert" : real -> real64
  val narrow = _prim "real.convert" : real64 -> real

  fun fromLarge mode x =
    let val current = IEEEReal.getRoundingMode ()
    in
      if mode = current then narrow x
      else (IEEEReal.setRoundingMode mode; narrow x before IEEEReal.setRoundingMode current)
    end)
