//! IEEE numbers, in every rounding mode.
//!
//! Safe Rust rounds to nearest only. For another mode we compare the nearest result with the exact
//! one, in big integers, and step to its neighbour if it lies on the wrong side. Single precision
//! is computed in double and rounded again, which for these operations changes nothing.

use std::cmp::Ordering;

use dashu_int::IBig;

use super::value::{LARGEST_OBJECT, Value};
use super::{Computed, Trap};
use crate::{Primitive, RealWidth, TypeId};

/// The modes, numbered as `real.set_rounding` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    Down,
    Up,
    TowardZero,
}

impl Rounding {
    pub(crate) const ALL: [Self; 4] = [Self::Nearest, Self::Down, Self::Up, Self::TowardZero];
}

/// Every finite real is a whole multiple of two to the minus this.
const SCALE: usize = 1074;

pub(super) fn compute(
    primitive: Primitive,
    target: TypeId,
    rounding: Rounding,
    operands: &[&Value],
) -> Computed {
    use Primitive as P;
    let width = if target == TypeId::REAL32 { RealWidth::W32 } else { RealWidth::W64 };
    let sign_bit = 1 << (width as u32 - 1);
    Ok(match (primitive, operands) {
        (P::RealNegate, [Value::Real(_, bits)]) => Value::Real(width, bits ^ sign_bit),
        (P::RealAbsolute, [Value::Real(_, bits)]) => Value::Real(width, bits & !sign_bit),
        (P::RealFloor, [Value::Real(_, bits)]) => Value::Real(
            width,
            match width {
                RealWidth::W32 => f32::from_bits(*bits as u32).floor().to_bits().into(),
                RealWidth::W64 => f64::from_bits(*bits).floor().to_bits(),
            },
        ),
        (P::RealToBits, [Value::Real(_, bits)]) => Value::int(*bits as i64),
        (P::RealFromBits, [bits]) => Value::number(target, bits.as_int() as u64),
        (P::RealEqual, [left, right]) => (left.as_real() == right.as_real()).into(),
        (P::RealLess, [left, right]) => (left.as_real() < right.as_real()).into(),
        (P::RealLessOrEqual, [left, right]) => (left.as_real() <= right.as_real()).into(),
        (P::RealAdd | P::RealSubtract | P::RealMultiply | P::RealDivide, [left, right]) => {
            arithmetic(primitive, width, rounding, left.as_real(), right.as_real())
        }
        (P::RealSquareRoot, [value]) => {
            let value = value.as_real();
            let is_exact = !value.is_finite();
            round(width, rounding, value.sqrt(), is_exact, |root| {
                (scaled(value) << SCALE).cmp(&(root * root))
            })
        }
        (P::RealFromInt, [value]) => {
            let value = value.as_int();
            let nearest =
                if width == RealWidth::W32 { f64::from(value as f32) } else { value as f64 };
            round(width, rounding, nearest, false, |near| (IBig::from(value) << SCALE).cmp(near))
        }
        (P::RealConvert, [Value::Real(from, bits)]) if *from == width => Value::Real(width, *bits),
        (P::RealConvert, [value]) => {
            let value = value.as_real();
            round(width, rounding, value, !value.is_finite(), |near| scaled(value).cmp(near))
        }
        (P::RealTruncate, [value]) => {
            let (value, least) = (value.as_real(), i64::MIN as f64);
            Value::int(if (least..-least).contains(&value) { value as i64 } else { i64::MIN })
        }
        (P::RealDigits, [value, mode, count]) => {
            Value::string(digits(width, value.as_real(), mode.as_int(), count.as_int())?)
        }
        (P::RealParse, [text]) => {
            let text = text.bytes();
            let is_decimal = matches!(text.first(), Some(b'0'..=b'9' | b'.'));
            let text = str::from_utf8(&text).ok().filter(|_| is_decimal);
            let value = text.and_then(|text| match width {
                RealWidth::W32 => text.parse::<f32>().ok().map(f64::from),
                RealWidth::W64 => text.parse().ok(),
            });
            Value::real(width, value.ok_or(Trap::Undefined("the text is not a decimal"))?)
        }
        _ => return Err(Trap::Unsupported),
    })
}

fn arithmetic(
    primitive: Primitive,
    width: RealWidth,
    rounding: Rounding,
    left: f64,
    right: f64,
) -> Value {
    let is_exact = !(left.is_finite() && right.is_finite());
    match primitive {
        Primitive::RealMultiply => round(width, rounding, left * right, is_exact, |near| {
            (scaled(left) * scaled(right)).cmp(&(near << SCALE))
        }),
        Primitive::RealDivide => {
            round(width, rounding, left / right, is_exact || right == 0.0, |near| {
                let order = (scaled(left) << SCALE).cmp(&(near * scaled(right)));
                if right < 0.0 { order.reverse() } else { order }
            })
        }
        _ => {
            let (sum, right) = match primitive {
                Primitive::RealAdd => (left + right, right),
                _ => (left - right, -right),
            };
            // When rounding down, terms that cancel give minus zero.
            let sum = if sum == 0.0 && rounding == Rounding::Down { -(-left - right) } else { sum };
            round(width, rounding, sum, is_exact, |near| (scaled(left) + scaled(right)).cmp(near))
        }
    }
}

/// `compare` orders the exact result against a [`scaled`] finite one.
fn round(
    width: RealWidth,
    rounding: Rounding,
    nearest: f64,
    is_exact: bool,
    compare: impl FnOnce(&IBig) -> Ordering,
) -> Value {
    let result = Value::real(width, nearest);
    if rounding == Rounding::Nearest || is_exact || nearest.is_nan() {
        return result;
    }
    let near = result.as_real();
    let exact = match near {
        f64::INFINITY => Ordering::Less,
        f64::NEG_INFINITY => Ordering::Greater,
        _ => compare(&scaled(near)),
    };
    let is_upward = match rounding {
        Rounding::TowardZero => near.is_sign_negative(),
        _ => rounding == Rounding::Up,
    };
    let neighbour = match (exact, is_upward, width) {
        (Ordering::Greater, true, RealWidth::W32) => (near as f32).next_up().into(),
        (Ordering::Greater, true, RealWidth::W64) => near.next_up(),
        (Ordering::Less, false, RealWidth::W32) => (near as f32).next_down().into(),
        (Ordering::Less, false, RealWidth::W64) => near.next_down(),
        _ => near,
    };
    Value::real(width, neighbour)
}

/// A finite real times two to the [`SCALE`].
fn scaled(value: f64) -> IBig {
    let (exponent, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
    let magnitude = match exponent {
        0 => IBig::from(fraction),
        _ => IBig::from(fraction | 1 << 52) << (exponent as usize - 1),
    };
    if value.is_sign_negative() { -magnitude } else { magnitude }
}

fn digits(width: RealWidth, value: f64, mode: i64, count: i64) -> Computed<String> {
    let value = value.abs();
    if !value.is_finite() || !(0..=2).contains(&mode) || (mode > 0 && count < 0) {
        return Err(Trap::Undefined("the real is not finite, or the mode or count is wrong"));
    }
    if mode == 0 {
        let is_single = width == RealWidth::W32;
        return Ok(if is_single { format!("{:e}", value as f32) } else { format!("{value:e}") });
    }
    if count as usize > LARGEST_OBJECT {
        return Err(Trap::OutOfMemory);
    }
    // Rust limits the precision, and every digit past the scale is zero.
    let precision = (count as usize).min(SCALE);
    let mut text =
        if mode == 1 { format!("{value:.precision$e}") } else { format!("{value:.precision$}") };
    text.insert_str(text.find('e').unwrap_or(text.len()), &"0".repeat(count as usize - precision));
    Ok(text)
}
