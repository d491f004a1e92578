//! Switches on strings and big integers, which the IR's `switch` cannot do.
//!
//! A few keys are tried one by one. Among more, a binary search finds the position of the arm, and an
//! ordinary switch on that position chooses it, so the default is written only once.

use flint_ir::{Arm, Atom, BodyId, Primitive, Term, TypeId, Variables};

use super::Lowerer;
use super::places::int_pattern;
use crate::syntax::ast::Literal;

/// Up to this many keys are tried one by one.
pub(super) const LINEAR_SEARCH: usize = 4;

impl Lowerer<'_> {
    /// Chooses the body whose key equals `value`. There is at least one, and the keys are distinct.
    pub(super) fn search(
        &mut self,
        value: Atom,
        cases: &[(&Literal, BodyId)],
        default: BodyId,
    ) -> Term {
        if cases.len() <= LINEAR_SEARCH {
            return self.try_each(value, cases, default);
        }
        let mut keys: Vec<_> = cases.iter().map(|&(key, _)| key).zip(0..).collect();
        keys.sort_unstable_by(|(left, _), (right, _)| match (left, right) {
            (Literal::Int(left), Literal::Int(right)) => left.cmp(right),
            (Literal::String(left), Literal::String(right)) => left.cmp(right),
            _ => unreachable!("only strings and big integers are searched"),
        });
        let position = self.bisect(value, &keys);
        let scrutinee = self.bind_as(position, TypeId::INT);
        let arm = |(position, &(_, body))| {
            let pattern = int_pattern(self.builder.program.constants.int(position));
            Arm { pattern, fields: Variables::new(), body }
        };
        Term::Switch {
            scrutinee,
            arms: (0..).zip(cases).map(arm).collect(),
            default: Some(default),
        }
    }

    /// Gives the position that goes with `value` among the sorted `keys`, or -1.
    fn bisect(&mut self, value: Atom, keys: &[(&Literal, i64)]) -> Term {
        let ty = self.builder.type_of(value);
        if keys.len() <= LINEAR_SEARCH || ![TypeId::STRING, TypeId::INTINF].contains(&ty) {
            let mut give = |position| {
                let position = self.builder.program.constants.int(position);
                self.body(|_| Term::value(position))
            };
            let cases: Vec<_> = keys.iter().map(|&(key, position)| (key, give(position))).collect();
            let default = give(-1);
            return self.try_each(value, &cases, default);
        }
        let (lower, upper) = keys.split_at(keys.len() / 2);
        let operands = [value, self.literal(upper[0].0, ty)];
        let test = match ty {
            TypeId::STRING => self.string_order(Primitive::Less, &operands),
            _ => self.builder.operation(Primitive::BigLess, &[], &operands),
        };
        let [then, otherwise] =
            [lower, upper].map(|half| self.body(|lowerer| lowerer.bisect(value, half)));
        Term::Branch { test, then, otherwise }
    }

    /// Compares `value` with each key in turn. There is at least one.
    fn try_each(&mut self, value: Atom, cases: &[(&Literal, BodyId)], default: BodyId) -> Term {
        let ((key, then), later) = (cases[0], &cases[1..]);
        let ty = self.builder.type_of(value);
        let key = self.literal(key, ty);
        let otherwise = match later {
            [] => default,
            _ => self.body(|lowerer| lowerer.try_each(value, later, default)),
        };
        Term::Branch { test: self.equality(ty, &[value, key]), then, otherwise }
    }
}
