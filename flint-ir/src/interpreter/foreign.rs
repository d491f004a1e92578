//! The C functions that the interpreter can stand in for: the mathematical library, which Rust's
//! own methods call too, the two queries that text I/O makes of a descriptor, and `errno`.

use super::{Errno, Host};
use crate::evaluate::real::Rounding;
use crate::evaluate::value::Value;
use crate::{IntWidth, RealWidth};

/// Where `errno` is said to be. There is no other memory of C's.
pub(super) const ERRNO_ADDRESS: i64 = 8;

/// The functions that exist in both precisions, by their names in double precision.
macro_rules! mathematics {
    ($name:expr, $operands:expr, $rounding:expr) => {
        match ($name, $operands) {
            ("sin", &[x]) => x.sin(),
            ("cos", &[x]) => x.cos(),
            ("tan", &[x]) => x.tan(),
            ("asin", &[x]) => x.asin(),
            ("acos", &[x]) => x.acos(),
            ("atan", &[x]) => x.atan(),
            ("atan2", &[y, x]) => y.atan2(x),
            ("sinh", &[x]) => x.sinh(),
            ("cosh", &[x]) => x.cosh(),
            ("tanh", &[x]) => x.tanh(),
            ("exp", &[x]) => x.exp(),
            ("exp2", &[x]) => x.exp2(),
            ("expm1", &[x]) => x.exp_m1(),
            ("log", &[x]) => x.ln(),
            ("log2", &[x]) => x.log2(),
            ("log10", &[x]) => x.log10(),
            ("log1p", &[x]) => x.ln_1p(),
            ("pow", &[x, y]) => x.powf(y),
            ("sqrt", &[x]) => x.sqrt(),
            ("cbrt", &[x]) => x.cbrt(),
            ("hypot", &[x, y]) => x.hypot(y),
            ("fma", &[x, y, z]) => x.mul_add(y, z),
            ("fmod", &[x, y]) => x % y,
            ("fabs", &[x]) => x.abs(),
            ("copysign", &[x, y]) => x.copysign(y),
            ("floor", &[x]) => x.floor(),
            ("ceil", &[x]) => x.ceil(),
            ("trunc", &[x]) => x.trunc(),
            ("round", &[x]) => x.round(),
            ("rint" | "nearbyint", &[x]) => match $rounding {
                Rounding::Nearest => x.round_ties_even(),
                Rounding::Down => x.floor(),
                Rounding::Up => x.ceil(),
                Rounding::TowardZero => x.trunc(),
            },
            _ => return None,
        }
    };
}

/// The result of a call, or `None` if the function is not one that we know at these operands.
pub(super) fn call(
    symbol: &str,
    operands: &[&Value],
    rounding: Rounding,
    host: &mut dyn Host,
    errno: &mut Errno,
) -> Option<Value> {
    let reals = |wanted: RealWidth| {
        let real = move |value: &&Value| {
            matches!(value, Value::Real(width, _) if *width == wanted).then(|| value.as_real())
        };
        operands.iter().map(real).collect::<Option<Vec<_>>>()
    };
    Some(match (symbol, operands) {
        ("__errno_location", []) => Value::int(ERRNO_ADDRESS),
        ("isatty", [Value::Int(_, descriptor)]) => {
            Value::Int(IntWidth::W32, host.is_terminal(*descriptor).into())
        }
        ("lseek", [Value::Int(_, descriptor), Value::Int(_, offset), Value::Int(_, whence)]) => {
            let position = host.seek(*descriptor, *offset, *whence);
            Value::int(position.inspect_err(|&error| *errno = error).unwrap_or(-1))
        }
        ("ldexp" | "ldexpf", [real @ Value::Real(width, _), Value::Int(_, exponent)]) => {
            Value::real(*width, scale(real.as_real(), *exponent))
        }
        (_, [Value::Real(RealWidth::W32, _), ..]) => {
            let singles: Vec<_> = reals(RealWidth::W32)?.into_iter().map(|x| x as f32).collect();
            let result = mathematics!(symbol.strip_suffix('f')?, &singles[..], rounding);
            Value::real(RealWidth::W32, result.into())
        }
        _ => {
            Value::real(RealWidth::W64, mathematics!(symbol, &reals(RealWidth::W64)?[..], rounding))
        }
    })
}

/// `value` times two to the `exponent`, rounded once.
fn scale(mut value: f64, exponent: i64) -> f64 {
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    let mut exponent = exponent.clamp(-3000, 3000);
    // Steps down stay 53 bits clear of the subnormals, so that only the last can round a result
    // that does not vanish.
    while !(-1022..=1023).contains(&exponent) {
        let step = exponent.clamp(-1022 + 53, 1023);
        (value, exponent) = (value * power(step), exponent - step);
    }
    value * power(exponent)
}
