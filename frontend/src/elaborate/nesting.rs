//! Notices a match that has taken a rule which was meant for the match around it.
//!
//! ```text
//! case x of A y => case y of SOME n => n | NONE => 0
//!         | B => 1
//! ```
//!
//! That is no error in itself, so it only explains others: a pattern of the wrong type, a redundant
//! rule, or a missing case.

use flint_ir::Span;

use super::Elaborator;
use crate::syntax::ast;
use crate::typed::StrayRule;
use crate::types::TypeId;

/// A rule whose body is being elaborated.
#[derive(Clone, Copy)]
pub(super) struct EnclosingRule {
    pattern: Span,
    /// Where its body ends.
    end: u32,
    /// The type that its match takes.
    argument: TypeId,
    /// A rule that a match in the body seems to have taken from its match.
    pub stray: Option<StrayRule>,
}

impl EnclosingRule {
    pub(super) fn new(rule: &ast::Rule, argument: TypeId) -> Self {
        Self { pattern: rule.pattern.span, end: rule.body.span.end, argument, stray: None }
    }
}

impl Elaborator {
    /// Whether `rules[index]` seems meant for the enclosing match, to judge by the layout or by the
    /// type of its pattern, which is `found` where `expected` is wanted.
    pub(super) fn stray_rule(
        &mut self,
        (rules, index): (&[ast::Rule], usize),
        expected: TypeId,
        found: TypeId,
    ) -> Option<StrayRule> {
        let (first, last, rule) = (&rules[0], &rules[rules.len() - 1], rules[index].pattern.span);
        // A parenthesis or an `end` after the inner match would make the outer rule end later.
        let outer = self.context.enclosing_rule.filter(|outer| outer.end == last.body.span.end)?;
        let is_aligned = || {
            let [outer, first, own] =
                [outer.pattern, first.pattern.span, rule].map(|it| self.line_before(it).len());
            own == outer && own < first
        };
        let fits_only_outer = || {
            !self.types.might_unify(expected, found)
                && self.types.might_unify(outer.argument, found)
        };
        if index == 0 || !(is_aligned() || fits_only_outer()) {
            return None;
        }
        let stray = StrayRule { rule, inner: first.pattern.span };
        self.context.enclosing_rule = Some(EnclosingRule { stray: Some(stray), ..outer });
        Some(stray)
    }
}
