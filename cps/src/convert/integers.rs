//! The checks around integer arithmetic, written out so that later passes can remove them.

use flint_ir::{BuiltinException, Primitive};

use super::Converter;
use super::primitives::Handler;
use crate::{Arithmetic, Comparison, Operation, Representation, Test, Transfer, Value};

impl Converter<'_> {
    /// Expands an integer primitive that the machine does not have as it stands.
    pub(super) fn integer(
        &mut self,
        primitive: Primitive,
        operands: &[Value],
        result: Representation,
        handler: Handler,
    ) -> Option<Value> {
        use Primitive::*;
        let Representation::Int(width) = result else { return None };
        let zero = Value::Int(width, 0);
        Some(match (primitive, operands) {
            (AddChecked, &[left, right]) => self.checked(Arithmetic::Add, left, right, handler),
            (SubtractChecked, &[left, right]) => {
                self.checked(Arithmetic::Subtract, left, right, handler)
            }
            (MultiplyChecked, &[left, right]) => {
                self.checked(Arithmetic::Multiply, left, right, handler)
            }
            (NegateChecked, &[value]) => self.checked(Arithmetic::Subtract, zero, value, handler),
            (AbsoluteChecked, &[value]) => self.choose(
                Test::Compare(Comparison::Less, value, zero),
                result,
                |this| this.checked(Arithmetic::Subtract, zero, value, handler),
                |_| value,
            ),
            (Divide | Modulo | Quotient | Remainder, &[dividend, divisor]) => {
                // The machine traps on the least integer over -1, even for the remainder.
                self.check_divisor(divisor, zero, handler);
                let minus_one = Value::Int(width, -1);
                self.unless_rare(
                    Test::Compare(Comparison::Equal, divisor, minus_one),
                    result,
                    |this| match primitive {
                        Modulo | Remainder => zero,
                        _ => this.checked(Arithmetic::Subtract, zero, dividend, handler),
                    },
                    |this| this.emitter.apply(primitive, operands),
                )
            }
            (DivideUnsigned | RemainderUnsigned, &[_, divisor]) => {
                self.check_divisor(divisor, zero, handler);
                self.emitter.apply(primitive, operands)
            }
            (ShiftLeft | ShiftRight | ShiftRightSigned, &[value, count]) => {
                let bits = i64::from(width.bits());
                self.unless_rare(
                    Test::Compare(Comparison::BelowOrEqual, Value::int(bits), count),
                    result,
                    |this| match primitive {
                        ShiftRightSigned => {
                            this.emitter.apply(primitive, &[value, Value::int(bits - 1)])
                        }
                        _ => zero,
                    },
                    |this| this.emitter.apply(primitive, operands),
                )
            }
            (ConvertChecked, &[value]) => {
                let source = self.emitter.function.representation(value);
                let converted =
                    self.emitter.emit(Operation::primitive(SignExtend, operands), result);
                if result.bytes() < source.bytes() {
                    let back =
                        self.emitter.emit(Operation::primitive(SignExtend, &[converted]), source);
                    let failure = self.failure(BuiltinException::Overflow, handler);
                    self.emitter.require(Test::Compare(Comparison::Equal, back, value), failure);
                }
                converted
            }
            _ => return None,
        })
    }

    fn checked(
        &mut self,
        arithmetic: Arithmetic,
        left: Value,
        right: Value,
        handler: Handler,
    ) -> Value {
        let overflow = self.failure(BuiltinException::Overflow, handler);
        self.emitter.checked(arithmetic, left, right, overflow)
    }

    pub(super) fn check_divisor(&mut self, divisor: Value, zero: Value, handler: Handler) {
        let failure = self.failure(BuiltinException::Div, handler);
        self.emitter.leave_if_equal(divisor, zero, failure);
    }

    /// As [`choose`](Self::choose), for a test that seldom holds.
    fn unless_rare(
        &mut self,
        test: Test,
        result: Representation,
        rare: impl FnOnce(&mut Self) -> Value,
        usual: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let rare = |this: &mut Self| {
            let label = this.emitter.current();
            this.emitter.function[label].cold = true;
            rare(this)
        };
        self.choose(test, result, rare, usual)
    }

    /// The value that `when_true` or `when_false` emits, as the test decides.
    pub(super) fn choose(
        &mut self,
        test: Test,
        result: Representation,
        when_true: impl FnOnce(&mut Self) -> Value,
        when_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (join, chosen) = self.emitter.join([result]);
        let (then, otherwise) = (self.emitter.label(), self.emitter.label());
        self.emitter.end(Transfer::Branch { test, then, otherwise });
        self.emitter.resume(then);
        let value = when_true(self);
        self.emitter.jump(join, value);
        self.emitter.resume(otherwise);
        let value = when_false(self);
        self.emitter.jump(join, value);
        self.emitter.resume(join);
        chosen[0]
    }
}
