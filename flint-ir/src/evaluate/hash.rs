//! The primitive `structure.hash`.

use super::real::Rounding;
use super::value::{Species, Value};
use super::{Computed, compute};
use crate::{HASH_MODULUS, HASH_MULTIPLIER, Primitive, TypeId};

pub(super) fn mix(mut hash: i64, value: &Value) -> Computed<i64> {
    let mut pending = vec![value.clone()];
    while let Some(value) = pending.pop() {
        let word = match &value {
            &Value::Int(_, number) => number,
            &Value::Real(_, bits) => bits as i64,
            Value::Big(_) => {
                let apply = |primitive, operands: &[&Value]| {
                    compute(primitive, TypeId::INT, Rounding::Nearest, operands)
                };
                let modulus = apply(Primitive::BigFromInt, &[&Value::int(HASH_MODULUS)])?;
                apply(Primitive::BigLowBits, &[&apply(Primitive::BigModulo, &[&value, &modulus])?])?
                    .as_int()
            }
            &Value::Enumerated(index, _) => index.into(),
            Value::Block(block)
                if !matches!(block.species, Species::Exception | Species::Sealed) =>
            {
                pending.extend(block.fields.iter().rev().cloned());
                let Species::Constructor(index, _) = block.species else { continue };
                index.into()
            }
            Value::Vector(vector) => {
                for index in (0..vector.length()).rev() {
                    pending.push(vector.get(index)?);
                }
                vector.length() as i64
            }
            Value::Array(array) => array.length() as i64,
            _ => continue,
        };
        hash = (hash ^ word).wrapping_mul(HASH_MULTIPLIER);
    }
    Ok(hash)
}
