//! Two-way choices: as a trap, as a conditional move, or as a comparison and a branch.

use flint_cps::{self as cps, Comparison, ContinuationId, Representation, Test, Transfer};

use super::arithmetic::at_width;
use super::{Selector, Sources, anywhere, kind};
use crate::machine::{BinaryOp, Condition, Kind, Op, Source, Width};

impl Selector<'_> {
    pub(super) fn branch(
        &mut self,
        test: Test,
        then: ContinuationId,
        otherwise: ContinuationId,
    ) -> Option<ContinuationId> {
        let condition = self.test(test);
        if self.choose(condition, then, otherwise) {
            return None;
        }
        // Values are seldom equal, and lists seldom empty. Otherwise follow the source's order.
        match test {
            Test::IsImmediate(_) | Test::Compare(Comparison::Equal, ..) => {
                self.fork(condition, then, otherwise)
            }
            Test::Compare(..) => self.fork(condition.negated(), otherwise, then),
        }
    }

    /// Goes to `taken` if the condition holds, and otherwise to `likely`. Returns one of them if the
    /// block can go on with it.
    pub(super) fn fork(
        &mut self,
        condition: Condition,
        taken: ContinuationId,
        likely: ContinuationId,
    ) -> Option<ContinuationId> {
        for (condition, exit, rest) in
            [(condition, taken, likely), (condition.negated(), likely, taken)]
        {
            if let Transfer::Raise(cps::Value::Static { object, pointer_tag }) =
                self.source[exit].transfer
                && self.source[exit].is_bare_exit()
            {
                let exception = self.addresses.of_static(object, pointer_tag);
                self.function.push(Op::Trap { condition, exception }, []);
                return Some(rest);
            }
        }
        self.fan_out(Op::Branch(condition), [], &[taken, likely]);
        None
    }

    /// If both sides only jump to one place, and differ in one integer or word, closes the block
    /// with that jump, and chooses the argument without a branch.
    fn choose(
        &mut self,
        condition: Condition,
        then: ContinuationId,
        otherwise: ContinuationId,
    ) -> bool {
        let source = self.source;
        let as_jump = |id: ContinuationId| match source[id] {
            cps::Continuation {
                ref statements,
                transfer: Transfer::Jump { target, ref arguments },
                cold: false,
                ..
            } if statements.is_empty() => Some((target, arguments)),
            _ => None,
        };
        let (Some((target, chosen)), Some((other_target, others))) =
            (as_jump(then), as_jump(otherwise))
        else {
            return false;
        };
        if target != other_target {
            return false;
        }
        let mut differences = (0..chosen.len()).filter(|&place| chosen[place] != others[place]);
        let (Some(place), None) = (differences.next(), differences.next()) else { return false };
        let kind = kind(source.representation(chosen[place]));
        if kind == Kind::Real {
            return false;
        }

        // Extension keeps the flags.
        let mut arguments: Sources = chosen.iter().map(|&value| self.argument(value)).collect();
        arguments[place] = match (arguments[place], self.argument(others[place])) {
            (Source::Constant(1), Source::Constant(0)) => {
                self.define(Op::Set(condition), Kind::Integer, [])
            }
            (Source::Constant(0), Source::Constant(1)) => {
                self.define(Op::Set(condition.negated()), Kind::Integer, [])
            }
            (chosen, other) => {
                self.define(Op::Choose(condition), kind, [anywhere(other), anywhere(chosen)])
            }
        };
        self.jump(target, &arguments);
        true
    }

    /// Sets the flags, and returns the condition under which `test` holds.
    fn test(&mut self, test: Test) -> Condition {
        let (comparison, left, right) = match test {
            Test::IsImmediate(value) => {
                return self.test_bits(Width::W64, self.operand(value), Source::Constant(1));
            }
            Test::Compare(comparison, left, right) => (comparison, left, right),
        };
        if let Representation::Real(_) = self.source.representation(left) {
            // With the operands exchanged, a NaN fails the test.
            let (width, operands) =
                (self.width_of(left), [right, left].map(|v| anywhere(self.operand(v))));
            let (op, condition) = match comparison {
                Comparison::Equal => (Op::RealEqual(width), Condition::NotEqual),
                Comparison::Less | Comparison::Below => (Op::RealCompare(width), Condition::Above),
                _ => (Op::RealCompare(width), Condition::AboveOrEqual),
            };
            self.function.push(op, operands);
            return condition;
        }

        let condition = match comparison {
            Comparison::Equal => Condition::Equal,
            Comparison::Less => Condition::Less,
            Comparison::LessOrEqual => Condition::LessOrEqual,
            Comparison::Below => Condition::Below,
            Comparison::BelowOrEqual => Condition::BelowOrEqual,
        };
        if matches!(self.operand(left), Source::Constant(_)) {
            self.compare(condition.swapped(), right, left)
        } else {
            self.compare(condition, left, right)
        }
    }

    fn compare(&mut self, condition: Condition, left: cps::Value, right: cps::Value) -> Condition {
        if let Some([left, right]) = self.narrowed(left, right) {
            self.function.push(Op::Compare(Width::W32), [anywhere(left), anywhere(right)]);
            return condition;
        }
        let width = self.width_of(left);
        let right = at_width(width, self.operand(right));
        let is_zero_test = condition == Condition::Equal && right == Source::Constant(0);
        match self.definition(self.operand(left)) {
            Some((Op::Binary { op: BinaryOp::And, width: and_width, .. }, operands))
                if is_zero_test && self.is_used_once(left) =>
            {
                let width = width.min(and_width);
                return self
                    .test_bits(width, operands[0].source, at_width(width, operands[1].source))
                    .negated();
            }
            _ => self
                .function
                .push(Op::Compare(width), [anywhere(self.operand(left)), anywhere(right)]),
        }
        condition
    }

    /// The 32-bit values that two 64-bit ones extend. Extending the sign keeps both orders, so an
    /// index can be checked against a length as it is.
    fn narrowed(&self, left: cps::Value, right: cps::Value) -> Option<[Source; 2]> {
        let narrow = |value| {
            let source = self.operand(value);
            match (source, self.definition(source)) {
                _ if self.width_of(value) != Width::W64 => None,
                (_, Some((Op::Extend { from: Width::W32, signed: true }, operands))) => {
                    Some(operands[0].source)
                }
                (Source::Constant(bits), _) => i32::try_from(bits).is_ok().then_some(source),
                _ => (self.facts(source).signed_in <= Width::W32).then_some(source),
            }
        };
        Some([narrow(left)?, narrow(right)?])
    }

    /// Returns the condition under which `operand` has a bit of `mask`.
    pub(super) fn test_bits(&mut self, width: Width, operand: Source, mask: Source) -> Condition {
        self.function.push(Op::Test(width), [anywhere(operand), anywhere(mask)]);
        Condition::NotEqual
    }
}
