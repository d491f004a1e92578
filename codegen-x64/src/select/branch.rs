//! Two-way choices: as a trap, as a conditional move, or as a comparison and a branch.

use flint_cps::{self as cps, Comparison, ContinuationId, Representation, Test, Transfer};

use super::arithmetic::at_width;
use super::{Selector, Sources, anywhere, kind};
use crate::machine::{BinaryOp, Condition, Kind, Op, Operand, Role, Source, Width};
use crate::register::{Class, RAX, RDX};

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
                let (check, is_shared) = (self.function.site(), self.labels[exit].edges > 1);
                self.function.set_site(self.source[exit].span);
                self.function.push(Op::Trap { condition, exception, is_shared }, []);
                self.function.set_site(check);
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
        if kind.class() == Class::Real {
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
        if let Some(condition) =
            self.reuse_flags(condition, self.operand(left), self.operand(right))
        {
            return condition;
        }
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

    /// If `left` has just been read off the flags, the condition on those that decides the test.
    fn reuse_flags(&self, condition: Condition, left: Source, right: Source) -> Option<Condition> {
        let latest = self.facts(left).definition? as usize + 1 == self.function.instructions.len();
        match (self.definition(left).filter(|_| latest)?.0, condition, right) {
            (Op::Set(truth), Condition::Equal, Source::Constant(0)) => Some(truth.negated()),
            (Op::Set(truth), Condition::Equal, Source::Constant(1)) => Some(truth),
            _ => None,
        }
    }

    pub(super) fn string_equal(&mut self, left: Source, right: Source) -> Source {
        let operands = [left, right].map(|string| self.late_register(string));
        self.define(Op::StringEqual, Kind::Integer, operands);
        self.define(Op::Set(Condition::Equal), Kind::Integer, [])
    }

    pub(super) fn string_compare(&mut self, left: Source, right: Source) -> Source {
        let operands = [left, right].map(|string| self.late_register(string));
        let temporaries = [RAX, RDX].map(|register| {
            Operand::new(self.function.new_value(Kind::Integer), Role::WriteTo(register))
        });
        self.function.push(Op::StringCompare, operands.into_iter().chain(temporaries));
        self.define(Op::SetOrder, Kind::Integer, [])
    }

    fn late_register(&mut self, source: Source) -> Operand {
        let is_value = matches!(source, Source::Value(_));
        Operand::new(
            if is_value { source } else { self.copy(Kind::Integer, source) },
            Role::ReadLate,
        )
    }

    /// The 32-bit values that two 64-bit ones extend. Extending the sign keeps both orders, so an
    /// index can be checked against a length as it is.
    fn narrowed(&self, left: cps::Value, right: cps::Value) -> Option<[Source; 2]> {
        let narrow = |value| {
            let source = self.operand(value);
            match source {
                _ if self.width_of(value) != Width::W64 => None,
                Source::Constant(bits) => i32::try_from(bits).is_ok().then_some(source),
                _ => self
                    .as_extension(source)
                    .or((self.facts(source).signed_in <= Width::W32).then_some(source)),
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
