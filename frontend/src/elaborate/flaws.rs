//! Decides which matches to examine for missing and redundant cases.
//!
//! An error can leave patterns that do not fit together, or a wildcard where the user wrote
//! something else. So a match that holds such a *flaw* is left alone, and all others are examined.

use flint_ir::{Name, Span};
use hashbrown::{HashMap, HashSet};

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Namespace, Status};
use crate::matches;
use crate::syntax::ast::{self, ExpressionKind, Fixity, Report};
use crate::typed::{Ending, MatchCheck, PatternKind, Subject, Value};
use crate::types::Constructor;

impl Elaborator {
    pub(super) fn note_error(&mut self, span: Span) {
        self.error_count += 1;
        self.flaws.push(span);
    }

    /// Asks for the patterns of `subject` to be examined. If more rules can be offered, `last` has
    /// the body of its last rule, and the name of the function if the rules are clauses.
    pub(super) fn check_match(
        &mut self,
        subject: Subject,
        last: Option<(&ast::Expression, Option<Name>)>,
    ) {
        let annotations = &self.context.annotations;
        let reports = match subject {
            Subject::Match(_) => annotations.matches,
            Subject::Handler(_) => annotations.handlers,
            Subject::Binding(_) => annotations.bindings,
        };
        let (nonexhaustive, redundant) = (reports.nonexhaustive, reports.redundant);
        let ignore_missing_exceptions = reports.ignore_missing_exceptions;
        let is_ignored = (nonexhaustive, redundant) == (Report::Ignore, Report::Ignore);
        if !self.wants_warnings() || self.is_quiet() || is_ignored {
            return;
        }
        let ending = last.filter(|_| self.is_recording()).map(|(body, function)| Ending {
            body: body.span,
            is_open: takes_more_rules(body),
            function: function.map(|name| (name, self.fixity(name) != Fixity::Nonfix)),
            in_scope: self.constructors_in_scope(subject),
        });
        self.match_checks.push(MatchCheck {
            subject,
            nonexhaustive,
            redundant,
            ignore_missing_exceptions,
            ending: ending.map(Box::new),
        });
    }

    /// Examines the matches that have been asked for.
    pub(super) fn examine_matches(&mut self) {
        let mut checks = std::mem::take(&mut self.match_checks);
        let mut flaws = std::mem::take(&mut self.flaws);
        if self.has_given_up {
            return;
        } else if self.error_count > 0 {
            flaws.sort_unstable();
            checks.retain(|check| self.is_sound(check.subject, &flaws));
        }
        self.diagnostics.extend(matches::check(&self.tree, &self.types, &self.sources, &checks));
    }

    /// See [`Ending::in_scope`].
    fn constructors_in_scope(&mut self, subject: Subject) -> HashMap<Constructor, bool> {
        let (mut datatypes, mut found) = (HashSet::new(), HashMap::new());
        let (Subject::Match(id) | Subject::Handler(id)) = subject else { return found };
        for &pattern in self.tree.matches[id].rules.iter().flat_map(|rule| &rule.patterns) {
            self.tree.walk_pattern(pattern, &mut |kind| {
                if let PatternKind::Constructor(constructor, _) = kind {
                    datatypes.insert(constructor.datatype);
                }
            });
        }
        let constructors = datatypes.iter().flat_map(|&it| &self.types.datatype(it).constructors);
        for name in constructors.map(|it| it.name).collect::<Vec<_>>() {
            if let Some(Binding::Value(entry)) = self.peek(Namespace::Value, name)
                && let (Status::Constructor, Value::Constructor(it)) =
                    (entry.status, entry.identity.value)
            {
                found.insert(it, self.fixity(name) != Fixity::Nonfix);
            }
        }
        found
    }

    fn is_sound(&mut self, subject: Subject, flaws: &[Span]) -> bool {
        let tree = &self.tree;
        let (span, mut patterns): (_, Vec<_>) = match subject {
            Subject::Match(id) | Subject::Handler(id) => {
                let patterns = tree.matches[id].rules.iter().flat_map(|rule| &rule.patterns);
                (tree.matches[id].span, patterns.copied().collect())
            }
            Subject::Binding(pattern) => (tree.patterns[pattern].span, vec![pattern]),
        };
        let next = flaws.get(flaws.partition_point(|flaw| flaw.start < span.start));
        if next.is_some_and(|flaw| flaw.start < span.end) {
            return false;
        }
        // A later error can still spoil a type, such as that of a flexible record.
        let mut types = Vec::new();
        while let Some(pattern) = patterns.pop() {
            types.push(tree.patterns[pattern].ty);
            patterns.extend(tree.patterns[pattern].kind.parts());
        }
        !self.types.have_error(&types)
    }
}

/// Whether `expression` ends in a match, with no parenthesis after it.
fn takes_more_rules(mut expression: &ast::Expression) -> bool {
    use ExpressionKind::*;
    let end = expression.span.end;
    loop {
        expression = match &expression.kind {
            _ if expression.span.end != end => return false,
            Case(_, rules) | Fn(rules) | Handle(_, rules) => {
                return rules.last().is_some_and(|rule| rule.body.span.end == end);
            }
            If(.., last) | While(_, last) | AndAlso(_, last) | OrElse(_, last) | Raise(last) => {
                last
            }
            _ => return false,
        };
    }
}
