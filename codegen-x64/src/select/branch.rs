//! Two-way choices: as a trap, as a conditional move, or as a comparison and a branch.

use flint_cps::{self as cps, Comparison, ContinuationId, Representation, Test, Transfer};

use super::arithmetic::at_width;
use super::{Selector, Sources, anywhere, kind};
use crate::machine::{BinaryOp, Condition, Kind, Op, RealOp, Source, Width};

/// The most statements in two arms that both run.
const MOST_SPECULATED: usize = 4;

/// The two outcomes of a test, if both only jump to one place and differ in one argument.
#[derive(Clone, Copy)]
struct Choice<'a> {
    target: ContinuationId,
    /// Those for when the test holds.
    arguments: &'a [cps::Value],
    place: usize,
    other: cps::Value,
}

impl<'a> Selector<'a> {
    pub(super) fn branch(
        &mut self,
        test: Test,
        then: ContinuationId,
        otherwise: ContinuationId,
    ) -> Option<ContinuationId> {
        if self.choose(test, [then, otherwise]) {
            return None;
        }
        let condition = self.test(test);
        // Values are seldom equal, lists seldom empty and reals seldom NaNs. Otherwise follow the
        // source's order.
        match test {
            Test::Compare(Comparison::Equal, left, right) if left != right => {
                self.fork(condition, then, otherwise)
            }
            Test::IsImmediate(_) => self.fork(condition, then, otherwise),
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

    /// The arms may do a little arithmetic first, if the test is of one bit: nothing predicts that.
    fn as_choice(&self, test: Test, [then, otherwise]: [ContinuationId; 2]) -> Option<Choice<'a>> {
        let source = self.source;
        let mut statements = source[then].statements.iter().chain(&source[otherwise].statements);
        let most = if self.tests_bit(test) { MOST_SPECULATED } else { 0 };
        if statements.clone().count() > most || !statements.all(takes_one_cycle) {
            return None;
        }
        let as_jump = |id: ContinuationId| match source[id].transfer {
            Transfer::Jump { target, ref arguments } if !source[id].cold => {
                Some((target, arguments))
            }
            _ => None,
        };
        let ((target, chosen), (other_target, others)) = (as_jump(then)?, as_jump(otherwise)?);
        if target != other_target {
            return None;
        }
        let mut differences = (0..chosen.len()).filter(|&place| chosen[place] != others[place]);
        let (Some(place), None) = (differences.next(), differences.next()) else { return None };
        Some(Choice { target, arguments: chosen, place, other: others[place] })
    }

    fn tests_bit(&self, test: Test) -> bool {
        let Test::Compare(Comparison::Equal, bits, cps::Value::Int(..)) = test else {
            return false;
        };
        match self.definition(self.operand(bits)) {
            Some((Op::Binary { op: BinaryOp::And, width, .. }, [_, mask, ..])) => {
                matches!(mask.source, Source::Constant(mask) if width.unsigned(mask).is_power_of_two())
            }
            _ => false,
        }
    }

    /// Closes the block with the jump of both arms, if its argument can be chosen without a branch.
    pub(super) fn choose(&mut self, test: Test, arms: [ContinuationId; 2]) -> bool {
        let Some(Choice { target, arguments, place, other }) = self.as_choice(test, arms) else {
            return false;
        };
        let (source, chosen) = (self.source, arguments[place]);
        let mut statements = arms.iter().flat_map(|&arm| &source[arm].statements);
        let value = match source.representation(chosen) {
            Representation::Real(_) if statements.next().is_none() => {
                self.extremum(test, chosen, other)
            }
            Representation::Real(_) | Representation::Vector(_) => None,
            _ => {
                statements.for_each(|statement| self.statement(statement));
                Some(self.conditional_move(test, chosen, other))
            }
        };
        let Some(value) = value else { return false };
        let argument = |(at, &it)| if at == place { value } else { self.argument(it) };
        let arguments: Sources = arguments.iter().enumerate().map(argument).collect();
        self.jump(target, &arguments);
        true
    }

    /// A choice between the two reals that `<` has compared.
    fn extremum(&mut self, test: Test, chosen: cps::Value, other: cps::Value) -> Option<Source> {
        let op = [(RealOp::Minimum, chosen, other), (RealOp::Maximum, other, chosen)]
            .into_iter()
            .find(|&(_, left, right)| test == Test::Compare(Comparison::Less, left, right))?
            .0;
        Some(self.real(op, self.width_of(chosen), self.operand(chosen), self.operand(other)))
    }

    fn conditional_move(&mut self, test: Test, chosen: cps::Value, other: cps::Value) -> Source {
        let (condition, kind) = (self.test(test), kind(self.source.representation(chosen)));
        // Extension keeps the flags.
        match (self.argument(chosen), self.argument(other)) {
            (Source::Constant(1), Source::Constant(0)) => {
                self.define(Op::Set(condition), Kind::Integer, [])
            }
            (Source::Constant(0), Source::Constant(1)) => {
                self.define(Op::Set(condition.negated()), Kind::Integer, [])
            }
            (chosen, other) => {
                self.define(Op::Choose(condition), kind, [anywhere(other), anywhere(chosen)])
            }
        }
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
                Comparison::Equal if left == right => (Op::RealCompare(width), Condition::NoParity),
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

fn takes_one_cycle(statement: &cps::Statement) -> bool {
    use flint_ir::Primitive::*;
    let cps::Operation::Primitive { primitive, operands } = &statement.operation else {
        return false;
    };
    match primitive {
        Add | Subtract | And | Or | Xor | Not | Negate => true,
        ShiftLeft | ShiftRight | ShiftRightSigned => operands[1].is_constant(),
        _ => false,
    }
}
