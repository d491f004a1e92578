//! `if`, `while`, `andalso` and `orelse`, as jumps.
//!
//! ```text
//! if a < b andalso p then x else y        fn join() = y
//!                                         if lt(a, b) then (if p then x else join()) else join()
//! ```
//!
//! A condition is lowered together with the two [`Exit`]s that it chooses between, so it makes no
//! boolean. An exit that is reached twice becomes a local function, which CPS turns into a label.

use flint_ir::{self as ir, Arm, Atom, BodyId, Constant, Operation, Term, TypeId, Variable};

use super::known::{Argument, Kind, Known};
use super::primitive::Builtin;
use super::{Lowerer, call};
use crate::typed::{ExpressionId, ExpressionKind};

/// A condition whose operands have been evaluated.
pub(super) enum Test {
    Primitive { operation: Operation, is_negated: bool },
    IsTrue(Atom),
    IsFalse(Atom),
}

/// Code that is still to be written.
#[derive(Clone, Copy)]
pub(super) enum Exit<'exit> {
    Expression(ExpressionId),
    Constant(Constant),
    /// Tries a further condition.
    Branch(ExpressionId, &'exit Exit<'exit>, &'exit Exit<'exit>),
    Jump(Variable),
    /// Evaluates a loop's body, and goes round again.
    Repeat(ExpressionId, Variable),
}

impl Lowerer<'_> {
    /// Chooses between two exits of type `ty`.
    pub(super) fn branch(
        &mut self,
        condition: ExpressionId,
        [then, otherwise]: [Exit<'_>; 2],
        ty: TypeId,
    ) -> Term {
        let node = &self.tree.expressions[condition];
        let test = match node.kind {
            ExpressionKind::AndAlso(left, right) => {
                let otherwise = self.share(otherwise, ty);
                return self.branch(left, [Exit::Branch(right, &then, &otherwise), otherwise], ty);
            }
            ExpressionKind::OrElse(left, right) => {
                let then = self.share(then, ty);
                return self.branch(left, [then, Exit::Branch(right, &then, &otherwise)], ty);
            }
            ExpressionKind::Apply(function, argument) => match self.known(function) {
                Some(Known { kind: Kind::Builtin(Builtin::Not), .. }) => {
                    return self.branch(argument, [otherwise, then], ty);
                }
                Some(Known { kind: Kind::Builtin(Builtin::Fact(holds)), .. }) => {
                    return self.exit(if holds { then } else { otherwise }, ty);
                }
                Some(Known { kind: Kind::Builtin(builtin), types }) if builtin.is_test() => {
                    self.builder.span = node.span;
                    self.test(builtin, types, Argument::Expression(argument))
                }
                _ => Test::IsTrue(self.atom(condition)),
            },
            _ => Test::IsTrue(self.atom(condition)),
        };
        let then = self.body(|lowerer| lowerer.exit(then, ty));
        let otherwise = self.body(|lowerer| lowerer.exit(otherwise, ty));
        choose(test, then, otherwise)
    }

    pub(super) fn while_loop(&mut self, condition: ExpressionId, body: ExpressionId) -> Term {
        let ty = self.ir_types().function(&[], &[TypeId::UNIT]);
        let function = self.builder.variable("while", ty);
        let exits = [Exit::Repeat(body, function), Exit::Constant(Constant::UNIT)];
        let body = self.body(|lowerer| lowerer.branch(condition, exits, TypeId::UNIT));
        self.builder.define(function, [], body);
        call(function, [], self.builder.span)
    }

    /// The outcome of a test as a `bool`.
    pub(super) fn truth_value(&mut self, test: Test) -> Term {
        if let Test::Primitive { operation, is_negated: false } = test {
            return Term::Primitive(operation);
        }
        let [then, otherwise] =
            [Constant::TRUE, Constant::FALSE].map(|value| self.body(|_| Term::value(value)));
        choose(test, then, otherwise)
    }

    fn exit(&mut self, exit: Exit<'_>, ty: TypeId) -> Term {
        match exit {
            Exit::Expression(expression) => self.term(expression),
            Exit::Constant(constant) => Term::value(constant),
            Exit::Branch(condition, then, otherwise) => {
                self.branch(condition, [*then, *otherwise], ty)
            }
            Exit::Jump(join) => call(join, [], self.builder.span),
            Exit::Repeat(body, function) => {
                self.atom(body);
                call(function, [], self.builder.span)
            }
        }
    }

    /// An exit that does the same, and may be written any number of times.
    fn share<'exit>(&mut self, exit: Exit<'exit>, ty: TypeId) -> Exit<'exit> {
        match exit {
            Exit::Constant(_) | Exit::Jump(_) => exit,
            Exit::Expression(expression) if self.is_trivial(expression) => exit,
            Exit::Expression(_) | Exit::Branch(..) | Exit::Repeat(..) => {
                let function = self.ir_types().function(&[], &[ty]);
                let join = self.builder.variable("join", function);
                let body = self.body(|lowerer| lowerer.exit(exit, ty));
                self.builder.define(join, [], body);
                Exit::Jump(join)
            }
        }
    }
}

pub(super) fn choose(test: Test, then: BodyId, otherwise: BodyId) -> Term {
    let switch = |scrutinee, bodies: [BodyId; 2]| {
        let arm = |(index, body)| Arm {
            pattern: ir::Pattern::Constructor(index),
            fields: Default::default(),
            body,
        };
        Term::Switch { scrutinee, arms: (0..).zip(bodies).map(arm).collect(), default: None }
    };
    match test {
        Test::Primitive { operation, is_negated: false } => {
            Term::Branch { test: operation, then, otherwise }
        }
        Test::Primitive { operation, is_negated: true } => {
            Term::Branch { test: operation, then: otherwise, otherwise: then }
        }
        Test::IsTrue(scrutinee) => switch(scrutinee, [otherwise, then]),
        Test::IsFalse(scrutinee) => switch(scrutinee, [then, otherwise]),
    }
}
