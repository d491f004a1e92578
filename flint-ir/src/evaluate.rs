//! What the primitives that need no state compute.
//!
//! The interpreter and the constant folder both call [`compute`], so folding a primitive gives
//! what running it would.

mod big;
mod hash;
mod identity;
mod integer;
pub(crate) mod real;
pub(crate) mod value;

use self::real::Rounding;
use self::value::{Value, in_bounds};
use crate::{BuiltinException, Literal, Primitive, TypeId};

/// The most bytes that a folded constant may take, so that folding never inflates a program.
const LARGEST_FOLDED: usize = 512;

/// What a primitive gives on constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evaluation {
    /// It always gives this.
    Value(Literal),
    /// It always raises this.
    Raises(BuiltinException),
    /// It has to run: it touches state or calls C, its precondition is broken, or its result is
    /// huge or has no literal.
    NotConstant,
}

/// Applies a primitive to constants. Reals are rounded to nearest, so in a program that sets the
/// rounding mode this does not hold for a primitive that [rounds](crate::Effects::ROUNDS).
///
/// ```
/// use flint_ir::{BuiltinException, Evaluation, IntWidth, Literal, Primitive, TypeId, evaluate};
///
/// let hundred = Literal::Int(IntWidth::W8, 100);
/// assert_eq!(
///     evaluate(Primitive::AddChecked, &[TypeId::INT8], &[&hundred, &hundred]),
///     Evaluation::Raises(BuiltinException::Overflow),
/// );
/// ```
///
/// # Panics
///
/// If the operation is ill typed.
pub fn evaluate(primitive: Primitive, types: &[TypeId], operands: &[&Literal]) -> Evaluation {
    let is_huge = |literal: &Literal| match literal {
        Literal::IntInf(value) => big::bit_length(value) > 8 * LARGEST_FOLDED,
        Literal::String(bytes) => bytes.len() > LARGEST_FOLDED,
        _ => false,
    };
    let is_declined = match (primitive, operands) {
        (Primitive::BigShiftLeft, [_, Literal::Int(_, count)])
        | (Primitive::RealDigits, [_, _, Literal::Int(_, count)]) => {
            *count as u64 > 8 * LARGEST_FOLDED as u64
        }
        (Primitive::BigMultiply | Primitive::BigToString | Primitive::BigFromString, _) => {
            operands.iter().copied().any(is_huge)
        }
        // Whether equal strings share their storage is the back end's choice.
        (Primitive::Same, [Literal::String(_) | Literal::IntInf(_), _]) => true,
        (Primitive::Same, [one, other]) => return Evaluation::Value(Literal::Bool(one == other)),
        _ => false,
    };
    if is_declined {
        return Evaluation::NotConstant;
    }
    let values: Vec<_> = operands.iter().map(|&literal| Value::from(literal)).collect();
    let values: Vec<_> = values.iter().collect();
    let target = types.last().copied().unwrap_or(TypeId::UNIT);
    match compute(primitive, target, Rounding::Nearest, &values).map(|value| value.literal()) {
        Ok(Some(literal)) if !is_huge(&literal) => Evaluation::Value(literal),
        Err(Trap::Raises(exception)) => Evaluation::Raises(exception),
        _ => Evaluation::NotConstant,
    }
}

/// Why a primitive gives no value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Trap {
    Raises(BuiltinException),
    /// Its precondition is broken, in this way.
    Undefined(&'static str),
    OutOfMemory,
    Unsupported,
}

pub(crate) type Computed<T = Value> = Result<T, Trap>;

/// Values carry their own widths, so the only type that matters is `target`: the primitive's last
/// type argument, where that is the type of its result.
#[inline]
pub(crate) fn compute(
    primitive: Primitive,
    target: TypeId,
    rounding: Rounding,
    operands: &[&Value],
) -> Computed {
    use Primitive as P;
    match (primitive, operands) {
        (P::Equal | P::StructureEqual, [one, other]) => Ok(one.equals(other).into()),
        (P::StructureHash, [hash, value]) => Ok(Value::int(hash::mix(hash.as_int(), value)?)),
        (P::Same, [one, other]) => Ok(one.is_same(other).into()),
        (P::VectorLength | P::ArrayLength, [sequence]) => {
            Ok(Value::int(sequence.sequence().length() as i64))
        }
        (P::VectorGet, [vector, index]) => {
            let index = vector.sequence().checked_index(index)?;
            vector.sequence().get(index)
        }
        (P::VectorGetUnchecked, [vector, index]) => {
            let range = in_bounds(index.as_int(), 1, vector.sequence().length())?;
            vector.sequence().get(range.start)
        }
        (P::StringEqual, [one, other]) => Ok((*one.bytes() == *other.bytes()).into()),
        (P::StringCompare, [one, other]) => Ok(Value::int(one.bytes().cmp(&other.bytes()) as i64)),
        (P::StringLoad, [string, offset]) => load(target, &string.bytes(), offset.as_int()),
        (P::ExceptionMake, [tag, payload]) => {
            Ok(Value::exception((*tag).clone(), (*payload).clone()))
        }
        (P::ExceptionName, [exception]) => Ok(Value::string(exception.exception_name())),
        (P::RealFromInt | P::RealFromBits | P::RealParse, _) | (_, [Value::Real(..), ..]) => {
            real::compute(primitive, target, rounding, operands)
        }
        (P::BigFromInt | P::BigFromWord | P::BigFromString, _) | (_, [Value::Big(_), ..]) => {
            big::compute(primitive, operands)
        }
        (_, [Value::Int(width, value)]) => integer::unary(primitive, *width, *value, target),
        (_, [Value::Int(width, left), Value::Int(_, right)]) => {
            integer::binary(primitive, *width, *left, *right)
        }
        _ => Err(Trap::Unsupported),
    }
}

/// The little-endian number of type `ty` at a byte offset.
pub(crate) fn load(ty: TypeId, bytes: &[u8], offset: i64) -> Computed {
    let size = Value::number(ty, 0).encoding().1;
    let mut word = [0; 8];
    word[..size].copy_from_slice(&bytes[in_bounds(offset, size as i64, bytes.len())?]);
    Ok(Value::number(ty, u64::from_le_bytes(word)))
}
