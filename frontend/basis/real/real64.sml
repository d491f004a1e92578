structure Real64 = Reals (
  type real = real64

  structure Math =
  struct
    type real = real

    val pi : real = 3.14159265358979323846
    val e : real = 2.71828182845904523536
    val sqrt = _prim "real.sqrt" : real -> real
    val sin = _import "sin" pure : real -> real;
    val cos = _import "cos" pure : real -> real;
    val tan = _import "tan" pure : real -> real;
    val asin = _import "asin" pure : real -> real;
    val acos = _import "acos" pure : real -> real;
    val atan = _import "atan" pure : real -> real;
    val atan2 = _import "atan2" pure : real * real -> real;
    val exp = _import "exp" pure : real -> real;
    val pow = _import "pow" pure : real * real -> real;
    val ln = _import "log" pure : real -> real;
    val log10 = _import "log10" pure : real -> real;
    val sinh = _import "sinh" pure : real -> real;
    val cosh = _import "cosh" pure : real -> real;
    val tanh = _import "tanh" pure : real -> real;
  end

  val precision = 53
  val zero : real = 0.0
  val one : real = 1.0
  val maxFinite : real = 1.7976931348623157E308
  val minPos : real = 4.9406564584124654E~324
  val minNormalPos : real = 2.2250738585072014E~308
  val posInf = (_prim "real.from_bits" : word64 -> real) 0wx7FF0000000000000
  val negInf = (_prim "real.from_bits" : word64 -> real) 0wxFFF0000000000000
  val nan = (_prim "real.from_bits" : word64 -> real) 0wx7FF8000000000000
  val signMask : word64 = 0wx8000000000000000

  val fusedMultiplyAdd = _import "fma" pure : real * real * real -> real;
  fun toLarge (x : real) = x
  fun narrow (x : real) = x
  fun fromLarge (_ : IEEEReal.rounding_mode) (x : real) = x)

structure LargeReal = Real64
