//! Code that lets an exception say where it came from.
//!
//! A `raise` needs none. A handler passes on what no rule matches with `exn.reraise`, which is no new
//! raise. A rule that names the whole exception gets it through `exn.trace`, which adds the calls that
//! it has left. It then has them wherever it goes, and whatever else is raised meanwhile:
//!
//! ```text
//! f () handle Empty => 0                  handle { f() } t => switch t
//!                                           | Empty => 0
//!                                           | _ => exn.reraise(t)
//!
//! f () handle e => (cleanUp (); raise e)  handle { f() } t =>
//!                                           let e = exn.trace(t);  cleanUp();  raise e
//! ```
//!
//! Native code finds those calls below the stack pointer, so nothing may come first that could
//! write there. If a pattern needs a call to be matched, the handler starts with `exn.trace`.

use flint_ir::{Atom, Primitive, Span, Term, TypeId, Variable};

use super::Lowerer;
use super::matching::Failure;
use super::places::Subject;
use super::search::LINEAR_SEARCH;
use crate::syntax::ast::Literal;
use crate::typed::{MatchId, PatternId, PatternKind, Rule};

impl Lowerer<'_> {
    /// The body of a handler, whose rules give a `result`.
    pub(super) fn handler(&mut self, exception: Variable, rules: MatchId, result: TypeId) -> Term {
        // The parts of such a pattern would have to be kept, on the stack, across `exn.trace`.
        let is_early =
            |rule: &Rule| !self.is_simple(rule.patterns[0]) && self.names_whole(rule.patterns[0]);
        let all = &self.tree.matches[rules].rules;
        let is_traced = all.iter().any(is_early) || self.calls_to_match(all);
        let exception = if is_traced { self.traced(exception.into()) } else { exception.into() };
        let failure = Failure::Propagate { exception, is_traced };
        self.rules(rules, vec![Subject::Whole(exception)], result, failure)
    }

    /// Starts a rule of a handler that has not yet traced its exception.
    pub(super) fn begin_handler_rule(&mut self, rule: &Rule, exception: Atom) {
        if let PatternKind::Variable(variable) = self.tree.patterns[rule.patterns[0]].kind {
            let traced = self.traced(exception);
            self.define(variable, traced);
        }
    }

    pub(super) fn traced(&mut self, exception: Atom) -> Atom {
        match self.traces_exceptions {
            true => self.perform(Primitive::ExceptionTrace, &[], &[exception]),
            false => exception,
        }
    }

    pub(super) fn reraise(&mut self, exception: Atom) -> Term {
        if !self.traces_exceptions {
            return Term::Raise { exception, span: Span::NONE };
        }
        self.perform(Primitive::ExceptionReraise, &[], &[exception]);
        Term::Unreachable
    }

    /// Whether a constant in the rules may be compared by a function. Any other test is loads and branches.
    fn calls_to_match(&mut self, rules: &[Rule]) -> bool {
        let mut pending: Vec<_> = rules.iter().map(|rule| rule.patterns[0]).collect();
        let (tree, mut strings) = (self.tree, 0);
        while let Some(pattern) = pending.pop() {
            match &tree.patterns[pattern].kind {
                PatternKind::Literal(literal) => {
                    match (literal, self.ty(tree.patterns[pattern].ty)) {
                        (Literal::String(text), TypeId::STRING)
                            if text.len() <= Primitive::SHORT_LITERAL =>
                        {
                            strings += 1;
                        }
                        (Literal::String(_), _) | (_, TypeId::INTINF) => return true,
                        _ => {}
                    }
                }
                PatternKind::Wildcard | PatternKind::Variable(_) => {}
                PatternKind::Layered(_, part) | PatternKind::Ref(part) => pending.push(*part),
                PatternKind::Constructor(_, part) | PatternKind::Exception(_, part) => {
                    pending.extend(*part);
                }
                PatternKind::Record(fields) => pending.extend(fields.iter().map(|field| field.1)),
                PatternKind::List(parts) | PatternKind::Vector(parts) | PatternKind::Or(parts) => {
                    pending.extend(parts);
                }
            }
        }
        strings > LINEAR_SEARCH
    }

    fn names_whole(&self, pattern: PatternId) -> bool {
        match &self.tree.patterns[pattern].kind {
            PatternKind::Variable(_) | PatternKind::Layered(..) => true,
            PatternKind::Or(alternatives) => alternatives.iter().any(|&it| self.names_whole(it)),
            _ => false,
        }
    }
}
