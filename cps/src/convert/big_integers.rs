//! Inline paths for big integers that are small, with the runtime behind them.
//!
//! A value `v` of 63 bits is always the immediate `2v + 1`. So immediates compare as their bits do,
//! an immediate never equals a pointer, and arithmetic on the bits overflows exactly when the
//! result is no longer small.

use flint_abi::immediate;
use flint_ir::{BuiltinException, Primitive};

use super::Converter;
use super::emitter::Emitter;
use super::primitives::Handler;
use crate::{
    Arithmetic, Comparison, ContinuationId, Operation, Representation, Routine, Test, Transfer,
    Value,
};

const ZERO: Value = Value::Immediate(immediate(0));
const ONE: Value = Value::Int(flint_ir::IntWidth::W64, 1);

/// The inline path of one operation, which may leave for the slow one at any point.
struct FastPath<'a> {
    emitter: &'a mut Emitter,
    slow: ContinuationId,
}

impl FastPath<'_> {
    fn exit(&mut self) -> ContinuationId {
        let exit = self.emitter.cold_label();
        self.emitter.function[exit].transfer = Transfer::goto(self.slow);
        exit
    }

    fn require(&mut self, test: Test) {
        let exit = self.exit();
        self.emitter.require(test, exit);
    }

    /// The bits of a big integer, if it is small.
    fn bits(&mut self, value: Value) -> Value {
        self.require(Test::IsImmediate(value));
        self.emitter.emit(Operation::Cast(value), Representation::INT)
    }

    /// The value of a big integer, if it is small.
    fn untagged(&mut self, value: Value) -> Value {
        let bits = self.bits(value);
        self.emitter.apply(Primitive::ShiftRightSigned, &[bits, ONE])
    }

    /// Twice the value of a big integer, if it is small.
    fn doubled(&mut self, value: Value) -> Value {
        let bits = self.bits(value);
        self.emitter.apply(Primitive::Subtract, &[bits, ONE])
    }

    fn checked(&mut self, arithmetic: Arithmetic, left: Value, right: Value) -> Value {
        let exit = self.exit();
        self.emitter.checked(arithmetic, left, right, exit)
    }

    fn immediate(&mut self, bits: Value) -> Value {
        self.emitter.emit(Operation::Cast(bits), Representation::Traced)
    }

    /// The big integer that is half of an even number.
    fn halved(&mut self, doubled: Value) -> Value {
        let bits = self.emitter.apply(Primitive::Add, &[doubled, ONE]);
        self.immediate(bits)
    }

    /// The big integer with this value, if it is small.
    fn tagged(&mut self, value: Value) -> Value {
        let doubled = self.checked(Arithmetic::Add, value, value);
        self.halved(doubled)
    }

    /// The result of a primitive, if its operands and the result are small.
    fn result(&mut self, primitive: Primitive, operands: &[Value]) -> Value {
        use Primitive::*;
        match (primitive, operands) {
            (BigAdd | BigSubtract, &[left, right]) => {
                let arithmetic =
                    if primitive == BigAdd { Arithmetic::Add } else { Arithmetic::Subtract };
                let (left, right) = (self.bits(left), self.doubled(right));
                let bits = self.checked(arithmetic, left, right);
                self.immediate(bits)
            }
            (BigMultiply, &[left, right]) => {
                let (left, right) = (self.doubled(left), self.untagged(right));
                let doubled = self.checked(Arithmetic::Multiply, left, right);
                self.halved(doubled)
            }
            (BigDivide | BigModulo | BigQuotient | BigRemainder, &[left, right]) => {
                let (left, right) = (self.untagged(left), self.untagged(right));
                self.require(Test::Compare(Comparison::Less, Value::int(0), right));
                let division = match primitive {
                    BigDivide => Divide,
                    BigModulo => Modulo,
                    BigQuotient => Quotient,
                    _ => Remainder,
                };
                let value = self.emitter.apply(division, &[left, right]);
                let doubled = self.emitter.apply(Add, &[value, value]);
                self.halved(doubled)
            }
            (BigAnd | BigOr, &[left, right]) => {
                let operands = [self.bits(left), self.bits(right)];
                let bits =
                    self.emitter.apply(if primitive == BigAnd { And } else { Or }, &operands);
                self.immediate(bits)
            }
            (BigXor, &[left, right]) => {
                let operands = [self.bits(left), self.doubled(right)];
                let bits = self.emitter.apply(Xor, &operands);
                self.immediate(bits)
            }
            (BigAbsolute, &[value]) => {
                let doubled = self.doubled(value);
                let sign = self.emitter.apply(ShiftRightSigned, &[doubled, Value::int(63)]);
                let flipped = self.emitter.apply(Xor, &[doubled, sign]);
                let doubled = self.checked(Arithmetic::Subtract, flipped, sign);
                self.halved(doubled)
            }
            (BigShiftLeft, &[value, count]) => {
                let doubled = self.doubled(value);
                self.require(Test::Compare(Comparison::Below, count, Value::int(63)));
                let factor = self.emitter.apply(ShiftLeft, &[ONE, count]);
                let doubled = self.checked(Arithmetic::Multiply, doubled, factor);
                self.halved(doubled)
            }
            (BigShiftRight, &[value, count]) => {
                let bits = self.bits(value);
                self.require(Test::Compare(Comparison::Below, count, Value::int(64)));
                let shifted = self.emitter.apply(ShiftRightSigned, &[bits, count]);
                let bits = self.emitter.apply(Or, &[shifted, ONE]);
                self.immediate(bits)
            }
            (BigFromInt, &[value]) => self.tagged(value),
            (BigFromWord, &[value]) => {
                self.require(Test::Compare(Comparison::LessOrEqual, Value::int(0), value));
                self.tagged(value)
            }
            (BigToInt | BigLowBits, &[value]) => self.untagged(value),
            _ => unreachable!("`{}` has no fast path", primitive.name()),
        }
    }
}

impl Converter<'_> {
    /// Expands a primitive on big integers, if it has an inline path.
    pub(super) fn big_integer(
        &mut self,
        primitive: Primitive,
        operands: &[Value],
        handler: Handler,
    ) -> Option<Value> {
        use Primitive::*;
        let result = match primitive {
            BigNegate => return self.big_integer(BigSubtract, &[ZERO, operands[0]], handler),
            BigToInt | BigLowBits => Representation::INT,
            BigAdd | BigSubtract | BigMultiply | BigDivide | BigModulo | BigQuotient
            | BigRemainder | BigAnd | BigOr | BigXor | BigAbsolute | BigShiftLeft
            | BigShiftRight | BigFromInt | BigFromWord => Representation::Traced,
            _ => return None,
        };
        let (join, joined) = self.emitter.join([result]);
        let slow = self.emitter.cold_label();
        let value = FastPath { emitter: &mut self.emitter, slow }.result(primitive, operands);
        self.emitter.jump(join, value);

        self.emitter.resume(slow);
        if let BigDivide | BigModulo | BigQuotient | BigRemainder = primitive {
            self.check_divisor(operands[1], ZERO, handler);
        } else if primitive == BigToInt {
            let fits = self.routine(Routine::BigFitsInt, operands);
            let failure = self.failure(BuiltinException::Overflow, handler);
            self.emitter.leave_if_equal(fits, Value::int(0), failure);
        }
        let primitive = if primitive == BigToInt { BigLowBits } else { primitive };
        let value = self.emitter.emit(Operation::primitive(primitive, operands), result);
        self.emitter.jump(join, value);
        self.emitter.resume(join);
        Some(joined[0])
    }

    pub(super) fn big_test(
        &mut self,
        primitive: Primitive,
        left: Value,
        right: Value,
        then: ContinuationId,
        otherwise: ContinuationId,
    ) {
        let comparison = match primitive {
            Primitive::BigEqual => Comparison::Equal,
            Primitive::BigLess => Comparison::Less,
            _ => Comparison::LessOrEqual,
        };
        let branch = |emitter: &mut Emitter, left, right| {
            let [then, otherwise] = [then, otherwise].map(|to| emitter.stub(Transfer::goto(to)));
            let test = Test::Compare(comparison, left, right);
            emitter.end(Transfer::Branch { test, then, otherwise });
        };
        let is_small = |value| matches!(value, Value::Immediate(_));
        if comparison == Comparison::Equal && (is_small(left) || is_small(right)) {
            return branch(&mut self.emitter, left, right);
        }
        let slow = self.emitter.cold_label();
        let mut fast = FastPath { emitter: &mut self.emitter, slow };
        let (left_bits, right_bits) = (fast.bits(left), fast.bits(right));
        branch(&mut self.emitter, left_bits, right_bits);
        self.emitter.resume(slow);
        let order = self.routine(Routine::BigCompare, &[left, right]);
        branch(&mut self.emitter, order, Value::int(0));
    }

    fn routine(&mut self, routine: Routine, operands: &[Value]) -> Value {
        let operation = Operation::Routine { routine, operands: operands.into() };
        self.emitter.emit(operation, Representation::INT)
    }
}
