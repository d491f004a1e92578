//! What an operation gives, or where a transfer goes, when its operands' definitions decide that.
//!
//! Code that never runs may load from an object of another type than it expects, as under a test of
//! an exception's tag that nothing has decided yet. So every rule checks that what it finds fits.

use flint_abi::{SEQUENCE_ELEMENTS, SEQUENCE_LENGTH, pointer_tag_offset};
use flint_ir::{Effects, Evaluation, IntWidth, Literal, Primitive, RealWidth, TypeId, evaluate};
use smallvec::SmallVec;

use super::Surroundings;
use crate::{
    Address, Arithmetic, Comparison, Contents, ContinuationId, Function, Key, Mutability,
    Operation, Record, Representation, Table, Test, Transfer, Value, Variable,
};

/// Where the statement that binds each variable is. It holds until statements move.
pub(super) struct Definitions(Table<Variable, Option<(ContinuationId, u32)>>);

impl Definitions {
    pub fn new(function: &Function) -> Self {
        let mut places = Table::new(&function.variables, None);
        for (label, continuation) in function.continuations.iter() {
            for (statement, index) in continuation.statements.iter().zip(0..) {
                if let Some(result) = statement.result {
                    places[result] = Some((label, index));
                }
            }
        }
        Self(places)
    }
}

/// Answers questions about the values of one function.
#[derive(Clone, Copy)]
pub(super) struct Folder<'a> {
    pub function: &'a Function,
    pub definitions: &'a Definitions,
    pub surroundings: Surroundings<'a>,
}

impl<'a> Folder<'a> {
    pub fn definition(self, value: Value) -> Option<&'a Operation> {
        let (label, index) = (*self.definitions.0.get(value.variable()?)?)?;
        Some(&self.function[label].statements[index as usize].operation)
    }

    /// The record that a value points to the start of, with the pointer's tag.
    pub fn record(self, value: Value) -> Option<(&'a Record, u8)> {
        if let Value::Static { object, pointer_tag } = value {
            let Contents::Record(record) = &self.surroundings.statics[object].contents else {
                return None;
            };
            return Some((record, pointer_tag));
        }
        match self.definition(value)? {
            Operation::Allocate { record, pointer_tag } => Some((record, *pointer_tag)),
            _ => None,
        }
    }

    /// A value that exists already, and that the operation would give.
    pub fn value(self, operation: &Operation, result: Representation) -> Option<Value> {
        let value = match *operation {
            Operation::Primitive { primitive, ref operands } => self
                .constant(primitive, operands, result)
                .or_else(|| self.identity(primitive, operands, result))?,
            Operation::Cast(Value::Immediate(bits)) => Value::int(bits),
            Operation::Cast(Value::Int(_, bits)) if bits & 1 == 1 => Value::Immediate(bits),
            Operation::Cast(value) => match self.definition(value)? {
                &Operation::Cast(original) => original,
                _ => return None,
            },
            Operation::Sibling { closure, offset: 0 } => closure,
            Operation::Load { address, mutability: Mutability::Immutable } => self.load(address)?,
            _ => return None,
        };
        (self.function.representation(value) == result).then_some(value)
    }

    /// A cheaper operation that gives the same, or the usual form of the same one.
    pub fn operation(self, operation: &Operation, result: Representation) -> Option<Operation> {
        use Primitive::*;
        let Operation::Primitive { primitive, operands } = operation else { return None };
        match (*primitive, &operands[..]) {
            (Add | Multiply | And | Or | Xor, &[left, right @ Value::Variable(_)])
                if left.is_constant() =>
            {
                Some(Operation::primitive(*primitive, &[right, left]))
            }
            (RealDivide, &[dividend, Value::Real(width, divisor)]) => {
                let factor = Value::Real(width, exact_reciprocal(width, divisor)?);
                Some(Operation::primitive(RealMultiply, &[dividend, factor]))
            }
            (SignExtend | ZeroExtend, &[value]) => {
                let (inner, source) = self.conversion(value)?;
                let [from, through] =
                    [source, value].map(|value| self.function.representation(value).bytes());
                let merged = match (inner, *primitive) {
                    _ if result.bytes() <= through => inner,
                    (ZeroExtend, _) | (SignExtend, SignExtend) if from < through => inner,
                    _ => return None,
                };
                Some(Operation::primitive(merged, &[source]))
            }
            _ => None,
        }
    }

    fn conversion(self, value: Value) -> Option<(Primitive, Value)> {
        match self.definition(value)? {
            Operation::Primitive {
                primitive: primitive @ (Primitive::SignExtend | Primitive::ZeroExtend),
                operands,
            } => Some((*primitive, operands[0])),
            _ => None,
        }
    }

    fn constant(
        self,
        primitive: Primitive,
        operands: &[Value],
        result: Representation,
    ) -> Option<Value> {
        let effects = primitive.effects();
        if !effects.is_repeatable(self.surroundings.rounding_varies)
            || effects.contains(Effects::GUARDED)
        {
            return None;
        }
        let target = match result {
            Representation::Int(width) => TypeId::int(width),
            Representation::Real(width) => TypeId::real(width),
            Representation::Traced | Representation::Vector(_) => return None,
        };
        let literal = |&operand| match operand {
            Value::Int(width, bits) => Some(Literal::Int(width, bits)),
            Value::Real(width, bits) => Some(Literal::Real(width, bits)),
            _ => None,
        };
        let literals: SmallVec<[_; 2]> = operands.iter().map(literal).collect::<Option<_>>()?;
        match evaluate(primitive, &[target], &literals.iter().collect::<SmallVec<[_; 2]>>()) {
            Evaluation::Value(Literal::Int(width, bits)) => Some(Value::Int(width, bits)),
            Evaluation::Value(Literal::Real(width, bits)) => Some(Value::Real(width, bits)),
            _ => None,
        }
    }

    fn identity(
        self,
        primitive: Primitive,
        operands: &[Value],
        result: Representation,
    ) -> Option<Value> {
        use Primitive::*;
        match (primitive, operands) {
            (SignExtend | ZeroExtend, &[value]) => {
                (self.function.representation(value) == result).then_some(value)
            }
            _ => primitive.identity(operands, integer),
        }
    }

    fn load(self, Address { base, index, scale, offset }: Address) -> Option<Value> {
        let offset = match index {
            None => i64::from(offset),
            Some(Value::Int(_, index)) => {
                index.checked_mul(scale.into())?.checked_add(offset.into())?
            }
            Some(_) => return None,
        };
        if let Some((record, pointer_tag)) = self.record(base) {
            // Even a field that is read as immutable may be a hole, or be stored once the program
            // runs.
            if record.mutability == Mutability::Mutable {
                return None;
            }
            return record.operand_at(offset.checked_add(pointer_tag_offset(pointer_tag).into())?);
        }
        let is_length = offset == i64::from(SEQUENCE_LENGTH);
        if let Value::Static { object, pointer_tag: 0 } = base
            && let Contents::String(bytes) = &self.surroundings.statics[object].contents
        {
            if is_length {
                return Some(Value::int(bytes.len() as i64));
            }
            let index = usize::try_from(offset.checked_sub(SEQUENCE_ELEMENTS.into())?).ok()?;
            return Some(Value::Int(IntWidth::W8, (*bytes.get(index)? as i8).into()));
        }
        match self.definition(base)? {
            &Operation::AllocateSequence { length, .. } if is_length => Some(length),
            _ => None,
        }
    }

    /// The jump that a branch, a switch or checked arithmetic comes to.
    pub fn transfer(self, transfer: &Transfer) -> Option<Transfer> {
        match *transfer {
            Transfer::Branch { test, then, otherwise } => {
                Some(Transfer::goto(if self.test(test)? { then } else { otherwise }))
            }
            Transfer::Switch { scrutinee, key, ref cases, default } => {
                Some(select_case(cases, default, self.key(scrutinee, key)?))
            }
            Transfer::Checked { arithmetic, left, right, next, overflow } => {
                let result = match (left, right) {
                    (Value::Int(width, left), Value::Int(_, right)) => {
                        let exact = arithmetic.exact(left.into(), right.into());
                        if i128::from(width.signed(exact as i64)) != exact {
                            return Some(Transfer::goto(overflow));
                        }
                        Value::Int(width, exact as i64)
                    }
                    _ => arithmetic.wrapping().identity(&[left, right], integer)?,
                };
                Some(Transfer::Jump { target: next, arguments: smallvec::smallvec![result] })
            }
            _ => None,
        }
    }

    pub fn test(self, test: Test) -> Option<bool> {
        let (comparison, left, right) = match test {
            Test::IsImmediate(value) => return self.is_immediate(value),
            Test::Compare(comparison, left, right) => (comparison, left, right),
        };
        let order = match (left, right) {
            (Value::Int(width, left), Value::Int(_, right)) if comparison.is_unsigned() => {
                width.unsigned(left).cmp(&width.unsigned(right))
            }
            (Value::Int(_, left), Value::Int(_, right)) => left.cmp(&right),
            (Value::Real(width, left), Value::Real(_, right)) => {
                let [left, right] = [left, right].map(|bits| match width {
                    RealWidth::W32 => f32::from_bits(bits as u32).into(),
                    RealWidth::W64 => f64::from_bits(bits),
                });
                let Some(order) = left.partial_cmp(&right) else { return Some(false) };
                order
            }
            _ => match self.function.representation(left) {
                Representation::Real(_) | Representation::Vector(_) => return None,
                _ if left == right => std::cmp::Ordering::Equal,
                Representation::Traced => return self.differ(left, right).then_some(false),
                Representation::Int(_) => return None,
            },
        };
        Some(match comparison {
            Comparison::Equal => order.is_eq(),
            Comparison::Less | Comparison::Below => order.is_lt(),
            Comparison::LessOrEqual | Comparison::BelowOrEqual => order.is_le(),
        })
    }

    /// Whether two traced operands, which are not the same one, are sure to have different bits.
    fn differ(self, left: Value, right: Value) -> bool {
        let is_distinct = |value: Value| value.is_constant() || self.record(value).is_some();
        is_distinct(left) && is_distinct(right)
    }

    fn is_immediate(self, value: Value) -> Option<bool> {
        match value {
            Value::Immediate(bits) => Some(bits & 1 == 1),
            Value::Static { .. } => Some(false),
            _ => match self.definition(value)? {
                Operation::Cast(_) => Some(true),
                Operation::Allocate { .. }
                | Operation::AllocateSequence { .. }
                | Operation::Sibling { .. } => Some(false),
                _ => None,
            },
        }
    }

    pub fn key(self, scrutinee: Value, key: Key) -> Option<i64> {
        match (key, scrutinee) {
            (Key::Bits, Value::Int(_, bits) | Value::Immediate(bits)) => Some(bits),
            (Key::Bits, _) => None,
            (Key::PointerTag, _) => Some(self.record(scrutinee)?.1.into()),
            (Key::HeaderTag, _) => Some(self.record(scrutinee)?.0.tag.into()),
        }
    }
}

/// The reciprocal of a power of two, if both are normal. A product with it rounds as the quotient does.
fn exact_reciprocal(width: RealWidth, bits: u64) -> Option<u64> {
    match width {
        RealWidth::W32 => {
            let real = f32::from_bits(bits as u32);
            let is_exact = bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 1;
            (is_exact && real.is_normal() && real.recip().is_normal())
                .then(|| real.recip().to_bits().into())
        }
        RealWidth::W64 => {
            let real = f64::from_bits(bits);
            let is_exact = bits.trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
            (is_exact && real.is_normal() && real.recip().is_normal())
                .then(|| real.recip().to_bits())
        }
    }
}

fn integer(value: Value) -> Option<i64> {
    match value {
        Value::Int(_, bits) => Some(bits),
        _ => None,
    }
}

/// Where a switch goes for this number.
pub(super) fn select_case(
    cases: &[(i64, ContinuationId)],
    default: Option<ContinuationId>,
    number: i64,
) -> Transfer {
    let found = cases.binary_search_by_key(&number, |&(case, _)| case).ok();
    found.map(|index| cases[index].1).or(default).map_or(Transfer::Unreachable, Transfer::goto)
}

impl Arithmetic {
    /// The result with no bound on its size. The operands have at most 64 bits.
    pub(super) fn exact(self, left: i128, right: i128) -> i128 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
        }
    }

    /// The primitive that wraps instead of overflowing.
    pub(crate) fn wrapping(self) -> Primitive {
        match self {
            Self::Add => Primitive::Add,
            Self::Subtract => Primitive::Subtract,
            Self::Multiply => Primitive::Multiply,
        }
    }
}
