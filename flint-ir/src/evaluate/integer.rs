//! Integers of fixed width. Signed results are computed exactly and then made to fit.

use super::value::Value;
use super::{Computed, Trap};
use crate::{BuiltinException, IntWidth, Primitive, TypeId};

pub(super) fn unary(primitive: Primitive, width: IntWidth, value: i64, target: TypeId) -> Computed {
    match primitive {
        Primitive::Negate => Ok(wrapped(width, value.wrapping_neg())),
        Primitive::NegateChecked => checked(width, -i128::from(value)),
        Primitive::AbsoluteChecked => checked(width, i128::from(value).abs()),
        Primitive::Not => Ok(wrapped(width, !value)),
        Primitive::SignExtend => Ok(Value::number(target, value as u64)),
        Primitive::ZeroExtend => Ok(Value::number(target, width.unsigned(value))),
        Primitive::ConvertChecked => match Value::number(target, value as u64) {
            converted if converted.as_int() == value => Ok(converted),
            _ => Err(Trap::Raises(BuiltinException::Overflow)),
        },
        _ => Err(Trap::Unsupported),
    }
}

#[inline]
pub(super) fn binary(primitive: Primitive, width: IntWidth, left: i64, right: i64) -> Computed {
    use Primitive as P;
    let wrap = |value| Ok(wrapped(width, value));
    let (exact_left, exact_right) = (i128::from(left), i128::from(right));
    let unsigned = |value| width.unsigned(value);
    // `None` is a count that shifts every bit out.
    let count = || u32::try_from(right).ok().filter(|&count| count < 64);
    match primitive {
        P::Add => wrap(left.wrapping_add(right)),
        P::Subtract => wrap(left.wrapping_sub(right)),
        P::Multiply => wrap(left.wrapping_mul(right)),
        P::AddChecked => checked(width, exact_left + exact_right),
        P::SubtractChecked => checked(width, exact_left - exact_right),
        P::MultiplyChecked => checked(width, exact_left * exact_right),
        P::Divide
        | P::Modulo
        | P::Quotient
        | P::Remainder
        | P::DivideUnsigned
        | P::RemainderUnsigned
            if right == 0 =>
        {
            Err(Trap::Raises(BuiltinException::Div))
        }
        P::Divide => checked(width, (exact_left - i128::from(modulo(left, right))) / exact_right),
        P::Modulo => wrap(modulo(left, right)),
        P::Quotient => checked(width, exact_left / exact_right),
        P::Remainder => wrap(left.wrapping_rem(right)),
        P::DivideUnsigned => wrap((unsigned(left) / unsigned(right)) as i64),
        P::RemainderUnsigned => wrap((unsigned(left) % unsigned(right)) as i64),
        P::And => wrap(left & right),
        P::Or => wrap(left | right),
        P::Xor => wrap(left ^ right),
        P::ShiftLeft => wrap(count().map_or(0, |count| left << count)),
        P::ShiftRight => wrap(count().map_or(0, |count| (unsigned(left) >> count) as i64)),
        P::ShiftRightSigned => wrap(left >> count().unwrap_or(63)),
        P::IntEqual => Ok((left == right).into()),
        P::Less => Ok((left < right).into()),
        P::LessOrEqual => Ok((left <= right).into()),
        P::LessUnsigned => Ok((unsigned(left) < unsigned(right)).into()),
        P::LessOrEqualUnsigned => Ok((unsigned(left) <= unsigned(right)).into()),
        _ => Err(Trap::Unsupported),
    }
}

fn modulo(left: i64, right: i64) -> i64 {
    let remainder = left.wrapping_rem(right);
    if remainder != 0 && (remainder < 0) != (right < 0) { remainder + right } else { remainder }
}

fn wrapped(width: IntWidth, value: i64) -> Value {
    Value::Int(width, width.signed(value))
}

fn checked(width: IntWidth, exact: i128) -> Computed {
    match width.signed(exact as i64) {
        value if i128::from(value) == exact => Ok(Value::Int(width, value)),
        _ => Err(Trap::Raises(BuiltinException::Overflow)),
    }
}
