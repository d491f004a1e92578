//! Integers of any size.

use dashu_int::IBig;
use dashu_int::ops::{Abs, BitTest, UnsignedAbs};

use super::value::{LARGEST_OBJECT, Value};
use super::{Computed, Trap};
use crate::{BuiltinException, Primitive};

pub(super) fn compute(primitive: Primitive, operands: &[&Value]) -> Computed {
    use Primitive as P;
    let result = match (primitive, operands) {
        (_, [Value::Big(left), Value::Big(right)]) => return binary(primitive, left, right),
        (P::BigNegate, [Value::Big(value)]) => -&**value,
        (P::BigAbsolute, [Value::Big(value)]) => IBig::clone(value).abs(),
        (P::BigShiftLeft, [Value::Big(value), count]) => match count.as_int() as usize {
            _ if value.is_zero() => IBig::ZERO,
            count if count / 8 > LARGEST_OBJECT => return Err(Trap::OutOfMemory),
            count => &**value << count,
        },
        (P::BigShiftRight, [Value::Big(value), count]) => {
            &**value >> (count.as_int() as usize).min(bit_length(value))
        }
        (P::BigBitLength, [Value::Big(value)]) => return Ok(Value::int(bit_length(value) as i64)),
        (P::BigFromInt, [value]) => value.as_int().into(),
        (P::BigFromWord, [value]) => (value.as_int() as u64).into(),
        (P::BigToInt, [Value::Big(value)]) => {
            let value = i64::try_from(&**value).map(Value::int);
            return value.map_err(|_| Trap::Raises(BuiltinException::Overflow));
        }
        (P::BigLowBits, [Value::Big(value)]) => {
            let low = u64::try_from(&**value & IBig::from(u64::MAX));
            return Ok(Value::int(low.expect("the mask has 64 bits") as i64));
        }
        (P::BigToString, [Value::Big(value), base]) => {
            let digits = value.in_radix(radix(base)?).to_string();
            return Ok(Value::string(digits.to_uppercase().replace('-', "~")));
        }
        (P::BigFromString, [digits, base]) => {
            let (digits, radix) = (digits.bytes(), radix(base)?);
            let text = str::from_utf8(&digits).ok();
            text.filter(|text| text.chars().all(|digit| digit.is_digit(radix.into())))
                .and_then(|text| IBig::from_str_radix(text, radix.into()).ok())
                .ok_or(Trap::Undefined("the text is not a row of digits"))?
        }
        _ => return Err(Trap::Unsupported),
    };
    Ok(result.into())
}

fn binary(primitive: Primitive, left: &IBig, right: &IBig) -> Computed {
    use Primitive as P;
    let modulo = || match left % right {
        rest if !rest.is_zero() && rest.sign() != right.sign() => rest + right,
        rest => rest,
    };
    Ok(match primitive {
        P::BigAdd => (left + right).into(),
        P::BigSubtract => (left - right).into(),
        P::BigMultiply => (left * right).into(),
        P::BigDivide | P::BigModulo | P::BigQuotient | P::BigRemainder if right.is_zero() => {
            return Err(Trap::Raises(BuiltinException::Div));
        }
        P::BigDivide => ((left - modulo()) / right).into(),
        P::BigModulo => modulo().into(),
        P::BigQuotient => (left / right).into(),
        P::BigRemainder => (left % right).into(),
        P::BigAnd => (left & right).into(),
        P::BigOr => (left | right).into(),
        P::BigXor => (left ^ right).into(),
        P::BigEqual => (left == right).into(),
        P::BigLess => (left < right).into(),
        P::BigLessOrEqual => (left <= right).into(),
        _ => return Err(Trap::Unsupported),
    })
}

pub(super) fn bit_length(value: &IBig) -> usize {
    value.unsigned_abs().bit_len()
}

fn radix(value: &Value) -> Computed<u8> {
    match value.as_int() {
        radix @ 2..=36 => Ok(radix as u8),
        _ => Err(Trap::Undefined("the radix is not from 2 to 36")),
    }
}
