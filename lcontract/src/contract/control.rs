//! Switches, branches, handlers and unpackings whose outcome is known.

use flint_ir::{
    Arm, Atom, Atoms, Binding, BodyId, Constant, Effects, Literal, Operation, Pattern, Primitive,
    Program, Rewrite, Rewriter, Term, Variable, Variables,
};

use super::Contraction;
use super::knowledge::Fact;

/// What is known about one arm and one scrutinee.
enum Outcome {
    /// It matches, with these values for its fields.
    Matches(Atoms),
    Fails,
    Unknown,
}

impl Contraction<'_> {
    pub(super) fn switch(
        &mut self,
        rewriter: &mut Rewriter,
        scrutinee: Atom,
        mut arms: Vec<Arm>,
        default: Option<BodyId>,
    ) -> Term {
        let mut outcomes =
            arms.iter().map(|arm| self.outcome(rewriter.program, scrutinee, arm.pattern));
        let first =
            outcomes.by_ref().enumerate().find(|(_, outcome)| !matches!(outcome, Outcome::Fails));
        let mut permitted = || self.report.permits("known switches", rewriter.span);
        let (body, rest) = match (first, default) {
            (Some((position, Outcome::Matches(values))), _) if permitted() => {
                let arm = arms.remove(position);
                for (&field, &value) in arm.fields.iter().zip(&values) {
                    self.substitute(rewriter, field, value);
                }
                if let Pattern::Exception(tag) = arm.pattern {
                    self.known.release(tag);
                }
                (arm.body, default)
            }
            (None, Some(default)) if permitted() => (default, None),
            _ => return self.open_switch(rewriter, scrutinee, arms, default),
        };
        self.discard(rewriter, &Term::Switch { scrutinee, arms, default: rest });
        self.splice(rewriter, body)
    }

    fn outcome(&self, program: &Program, scrutinee: Atom, pattern: Pattern) -> Outcome {
        let decide = |holds, fields: &[Atom]| {
            if holds { Outcome::Matches(fields.into()) } else { Outcome::Fails }
        };
        match (scrutinee, self.known.fact(scrutinee), pattern) {
            (Atom::Constant(value), _, Pattern::Int(wanted)) => decide(value == wanted, &[]),
            (Atom::Constant(value), _, Pattern::Constructor(wanted)) => {
                decide(program.constants[value] == Literal::Bool(wanted == 1), &[])
            }
            (
                _,
                Some(Fact::Constructed(constructor, fields) | Fact::Matched(constructor, fields)),
                Pattern::Constructor(wanted),
            ) => decide(*constructor == wanted, fields),
            (_, Some(Fact::Computed(operation, _)), Pattern::Exception(wanted))
                if operation.primitive == Primitive::ExceptionMake =>
            {
                let is_unique = |tag: Atom| {
                    tag.constant().is_some() || matches!(self.known.fact(tag), Some(Fact::NewTag))
                };
                let tag = operation.operands[0];
                if tag == wanted || (is_unique(tag) && is_unique(wanted)) {
                    decide(tag == wanted, &operation.operands[1..])
                } else {
                    Outcome::Unknown
                }
            }
            _ => Outcome::Unknown,
        }
    }

    /// Contracts a switch whose outcome is not known. Each arm knows what it matched.
    fn open_switch(
        &mut self,
        rewriter: &mut Rewriter,
        scrutinee: Atom,
        mut arms: Vec<Arm>,
        default: Option<BodyId>,
    ) -> Term {
        if let Some(branch) = self.as_branch(rewriter, scrutinee, &arms, default) {
            return rewriter.descend(self, branch);
        }
        // A fact that the scrutinee has already is not about its constructor, but may hold uses.
        let learner = scrutinee
            .variable()
            .filter(|_| matches!(self.known.fact(scrutinee), None | Some(Fact::Field(..))));
        let before = self.known.fact(scrutinee).filter(|_| learner.is_some()).cloned();
        for arm in &mut arms {
            if let (Some(variable), Pattern::Constructor(constructor)) = (learner, arm.pattern) {
                let fields = arm.fields.iter().copied().map(Atom::from).collect();
                self.known.assume(variable, Fact::Matched(constructor, fields));
            }
            arm.body = rewriter.enter(self, &mut arm.fields, arm.body);
        }
        match (learner, before) {
            (Some(variable), Some(fact)) => self.known.assume(variable, fact),
            (Some(variable), None) => self.known.forget(variable),
            (None, _) => {}
        }
        let default = default.map(|body| self.body(rewriter, &[], body));
        Term::Switch { scrutinee, arms, default }
    }

    /// The branch that a switch on a boolean is, if a test makes that boolean for it alone. The
    /// test must not move into another function, where it might run many times, nor past a call,
    /// which would keep its operands alive.
    fn as_branch(
        &mut self,
        rewriter: &mut Rewriter,
        scrutinee: Atom,
        arms: &[Arm],
        default: Option<BodyId>,
    ) -> Option<Term> {
        let Fact::Computed(test, stretch) = self.known.fact(scrutinee)? else { return None };
        if !test.primitive.is_test()
            || *stretch != self.stretch
            || self.known.uses(scrutinee.variable()?) != 1
        {
            return None;
        }
        let body_for = |constructor| {
            let arm = arms.iter().find(|arm| arm.pattern == Pattern::Constructor(constructor));
            arm.map(|arm| arm.body).or(default)
        };
        let branch =
            Term::Branch { test: test.clone(), then: body_for(1)?, otherwise: body_for(0)? };
        if !self.report.permits("tests made branches", rewriter.span) {
            return None;
        }
        if let (2, Some(unreachable)) = (arms.len(), default) {
            self.discard_body(rewriter, unreachable);
        }
        Some(self.exchange(&Term::value(scrutinee), branch))
    }

    pub(super) fn branch(
        &mut self,
        rewriter: &mut Rewriter,
        test: Operation,
        then: BodyId,
        otherwise: BodyId,
    ) -> Term {
        let known = self.fold(rewriter.program, &test).and_then(Atom::constant);
        let Some(outcome) = known.filter(|_| self.report.permits("known branches", rewriter.span))
        else {
            return rewriter.descend(self, Term::Branch { test, then, otherwise });
        };
        let (taken, dropped) =
            if outcome == Constant::TRUE { (then, otherwise) } else { (otherwise, then) };
        self.discard(rewriter, &Term::Primitive(test));
        self.discard_body(rewriter, dropped);
        self.splice(rewriter, taken)
    }

    /// Contracts an `unpack`. If its package is known, the body learns the hidden types.
    pub(super) fn unpack(&mut self, rewriter: &mut Rewriter, term: Term) -> Term {
        if let Term::Unpack { package: Atom::Variable(package), contents, body, .. } = term
            && let Some(Fact::Packed(witnesses, held)) = self.known.fact(package.into())
            && !rewriter.program.types.is_overgrown()
            && self.report.permits("known packages", rewriter.span)
        {
            let revealed = rewriter.revelation(*witnesses, rewriter.program[package].depth);
            self.substitute(rewriter, contents, held[0]);
            self.known.release(package.into());
            return rewriter.under(revealed, |rewriter| self.splice(rewriter, body));
        }
        self.stretch.end();
        rewriter.descend(self, term)
    }

    pub(super) fn handle(
        &mut self,
        rewriter: &mut Rewriter,
        body: BodyId,
        mut exception: Variable,
        handler: BodyId,
    ) -> Term {
        let body = self.body(rewriter, &[], body);
        let program = &*rewriter.program;
        let may_raise = |term| self.effects.of_term(program, term).contains(Effects::RAISES);
        let tail = &program[body].tail;
        if program[body].bindings.iter().any(|binding| may_raise(&binding.term))
            || (may_raise(tail) && !matches!(tail, Term::Raise { .. }))
            || !self.report.permits("handlers removed", program[exception].span)
        {
            let handler = rewriter.enter(self, std::slice::from_mut(&mut exception), handler);
            return Term::Handle { body, exception, handler };
        }
        let body = rewriter.take(body);
        for binding in body.bindings {
            rewriter.append(binding);
        }
        if let Term::Raise { exception: raised, span } = body.tail {
            if self.known.census.traces_exceptions() {
                let mark =
                    Operation { span, ..rewriter.operation(Primitive::ExceptionMark, &[], &[]) };
                rewriter
                    .append(Binding { variables: Variables::new(), term: Term::Primitive(mark) });
            }
            self.pass_values(rewriter, &[exception], &[raised]);
            return self.splice(rewriter, handler);
        }
        self.discard_body(rewriter, handler);
        body.tail
    }
}
