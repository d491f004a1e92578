//! What operations and tests tell about integers, and what can be told about them in turn.

use flint_ir::Primitive;

use super::knowledge::{Interval, Knowledge, Term};
use crate::{Arithmetic, Comparison, Function, Representation, Value, Variable};

impl Knowledge {
    fn range(&self, function: &Function, value: Value) -> Interval {
        self.interval(self.term(value)).clamp(Interval::of(function.representation(value)))
    }

    pub fn is_natural(&self, value: Value) -> bool {
        self.interval(self.term(value)).low >= 0
    }

    /// The interval of the result, if it were not cut to any width.
    pub fn exact(
        &self,
        function: &Function,
        arithmetic: Arithmetic,
        operands: [Value; 2],
    ) -> Interval {
        let [left, right] = operands.map(|operand| self.range(function, operand));
        let mut result = left.combine(arithmetic, right);
        if arithmetic == Arithmetic::Subtract && result.low < 0 {
            let [left, right] = operands.map(|operand| self.term(operand));
            if let Some(gap) = [1, 0].into_iter().find(|&gap| self.proves(right.plus(gap), left)) {
                result.low = gap;
            }
        }
        result
    }

    /// Learns about the result of arithmetic that has not overflowed.
    pub fn define_exactly(
        &mut self,
        function: &Function,
        result: Variable,
        arithmetic: Arithmetic,
        operands: [Value; 2],
    ) {
        let [left, right] = operands.map(|operand| self.term(operand));
        match (arithmetic, left.root, right.root) {
            (Arithmetic::Add, _, None) => return self.equate(result, left.plus(right.offset)),
            (Arithmetic::Add, None, _) => return self.equate(result, right.plus(left.offset)),
            (Arithmetic::Subtract, _, None) => {
                return self.equate(result, left.plus(-right.offset));
            }
            _ => {}
        }
        let term = self.term(result.into());
        self.confine(term, self.exact(function, arithmetic, operands));
        let least = self.interval(right).low;
        if arithmetic == Arithmetic::Subtract && least >= 0 {
            self.order(term, left.plus(-least));
        }
    }

    /// Learns about the result of a primitive whose result and operands are integers.
    pub fn define(
        &mut self,
        function: &Function,
        result: Variable,
        primitive: Primitive,
        operands: &[Value],
    ) {
        use Primitive::*;
        let (term, all) = (self.term(result.into()), Interval::of(function[result].representation));
        let first = self.range(function, operands[0]);
        let (left, right) = match *operands {
            [value] if primitive == SignExtend || primitive == ZeroExtend && first.low >= 0 => {
                if all.contains(first) {
                    self.equate(result, self.term(value));
                }
                return;
            }
            [value] if primitive == ZeroExtend => {
                let source = Interval::of(function.representation(value));
                let unsigned = Interval::new(0, source.high - source.low);
                if all.contains(unsigned) {
                    self.confine(term, unsigned);
                }
                return;
            }
            [left, right] => (left, right),
            _ => return,
        };
        let second = self.range(function, right);
        let arithmetic = [Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply];
        if let Some(arithmetic) = arithmetic.into_iter().find(|it| it.wrapping() == primitive) {
            if all.contains(self.exact(function, arithmetic, [left, right])) {
                self.define_exactly(function, result, arithmetic, [left, right]);
            }
            return;
        }
        let count =
            (second.low == second.high && (0..64).contains(&second.low)).then_some(second.low);
        let (interval, ceiling) = match (primitive, count) {
            (And, _) if second.low >= 0 => (Interval::new(0, second.high), Some(self.term(right))),
            (And, _) if first.low >= 0 => (Interval::new(0, first.high), Some(self.term(left))),
            (Or | Xor, _) if first.low >= 0 && second.low >= 0 => {
                let bound = (first.high.max(second.high) as u128 + 1).next_power_of_two();
                (Interval::new(0, bound as i128 - 1), None)
            }
            (ShiftLeft, Some(count)) => {
                (Interval::new(first.low << count, first.high << count), None)
            }
            (ShiftRight | ShiftRightSigned, _) if first.low >= 0 => {
                (Interval::new(0, first.high >> count.unwrap_or(0)), Some(self.term(left)))
            }
            (ShiftRightSigned, Some(count)) => {
                (Interval::new(first.low >> count, first.high >> count), None)
            }
            (ShiftRight, Some(count)) => (Interval::new(0, (all.high - all.low) >> count), None),
            (Divide | Quotient | DivideUnsigned, _) if first.low >= 0 && second.low > 0 => {
                (Interval::new(0, first.high / second.low), Some(self.term(left)))
            }
            (Divide | Quotient, _) if second.low > 0 => (
                Interval::new(first.low.div_euclid(second.low), first.high.max(0) / second.low),
                None,
            ),
            // The divisor is not zero, or the operation would not run.
            (Modulo | RemainderUnsigned | Remainder, _)
                if second.low >= 0 && (primitive != Remainder || first.low >= 0) =>
            {
                (Interval::new(0, second.high - 1), Some(self.term(right).plus(-1)))
            }
            (Remainder, _) if second.low >= 0 => {
                (Interval::new(1 - second.high, second.high - 1), None)
            }
            _ => return,
        };
        if all.contains(interval) {
            self.confine(term, interval);
            ceiling.into_iter().for_each(|ceiling| self.order(term, ceiling));
        }
    }

    /// Whether a comparison of integers is sure to hold, or sure to fail.
    pub fn decide(&self, comparison: Comparison, left: Value, right: Value) -> Option<bool> {
        let (lower, upper) = (self.term(left), self.term(right));
        if comparison == Comparison::Equal {
            let differ = self.proves(lower.plus(1), upper) || self.proves(upper.plus(1), lower);
            let [lower, upper] = [lower, upper].map(|term| self.interval(term));
            let agree = lower.low == lower.high && lower == upper;
            return (differ || agree).then_some(agree);
        } else if comparison.is_unsigned() && !(self.is_natural(left) && self.is_natural(right)) {
            // With a natural number on the left, what is above it as signed is so as unsigned.
            let holds = self.is_natural(left) && self.proves(lower.plus(gap(comparison)), upper);
            return holds.then_some(true);
        }
        if self.proves(lower.plus(gap(comparison)), upper) {
            return Some(true);
        }
        self.proves(upper.plus(1 - gap(comparison)), lower).then_some(false)
    }

    pub fn assume(&mut self, comparison: Comparison, left: Value, right: Value, holds: bool) {
        let (one, other) = (self.term(left), self.term(right));
        if comparison == Comparison::Equal {
            for (lower, upper) in [(one, other), (other, one)] {
                if holds {
                    self.order(lower, upper);
                } else if self.proves(lower, upper) {
                    self.order(lower.plus(1), upper);
                }
            }
            return;
        }
        let (lower, upper, gap) = match holds {
            true => (one, other, gap(comparison)),
            false => (other, one, 1 - gap(comparison)),
        };
        if comparison.is_unsigned() {
            if self.interval(upper).low < 0 {
                return;
            }
            self.order(Term::ZERO, lower);
        }
        self.order(lower.plus(gap), upper);
    }
}

/// The least by which the right operand exceeds the left if the comparison holds.
fn gap(comparison: Comparison) -> i128 {
    matches!(comparison, Comparison::Less | Comparison::Below).into()
}

pub(super) fn is_integer(function: &Function, value: Value) -> bool {
    matches!(function.representation(value), Representation::Int(_))
}
