//! Reports missing cases and dead rules (Definition, section 4.11).

use flint_ir::{Diagnostic, Sources, Span};

use super::Decision;
use super::completion::with_missing_rules;
use super::decision::Reserve;
use super::example::{Wording, missing_cases};
use crate::syntax::ast::Report;
use crate::typed::{MatchCheck, PatternId, PatternKind, Subject, Tree, Variable};
use crate::types::Types;

/// Examines each match, and gives the findings in the order of the source.
pub(crate) fn check(
    tree: &Tree,
    types: &Types,
    sources: &Sources,
    checks: &[MatchCheck],
) -> Vec<Diagnostic> {
    let (mut diagnostics, mut reserve) = (Vec::new(), Reserve::default());
    for check in checks {
        check_one(tree, types, sources, check, &mut reserve, &mut diagnostics);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    diagnostics
}

fn check_one(
    tree: &Tree,
    types: &Types,
    sources: &Sources,
    check: &MatchCheck,
    reserve: &mut Reserve,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if (check.nonexhaustive, check.redundant) == (Report::Ignore, Report::Ignore) {
        return;
    }
    let (rules, what): (Vec<(&[PatternId], Span)>, _) = match &check.subject {
        Subject::Match(id) | Subject::Handler(id) => {
            let rules = tree.matches[*id].rules.iter();
            (rules.map(|rule| (&*rule.patterns, rule.span)).collect(), "match")
        }
        Subject::Binding(pattern) => {
            (vec![(std::slice::from_ref(pattern), tree.patterns[*pattern].span)], "pattern")
        }
    };
    let stray = match check.subject {
        Subject::Match(id) | Subject::Handler(id) => tree.matches[id].stray,
        Subject::Binding(_) => None,
    };
    // A match can run for pages, so its first rule stands for it.
    let (first_patterns, first_span) = rules[0];
    let patterns = rules.iter().map(|&(patterns, _)| patterns);
    let Some(decision) = Decision::exact(tree, types, patterns, reserve) else {
        let message = format!("this {what} is too intricate to check for missing and dead cases");
        return diagnostics.push(Diagnostic::warning(first_span, message));
    };

    let missing = |wording: &Wording<'_>, limit| {
        let (roots, ignore_exceptions) = (first_patterns.len(), check.ignore_missing_exceptions);
        missing_cases(tree, types, &decision, (roots, ignore_exceptions), wording, limit)
    };
    if let Some(report) = reporter(check.nonexhaustive)
        && let [example] = &missing(&Wording::default(), 1)[..]
    {
        let mut diagnostic = report(first_span, format!("this {what} is not exhaustive"));
        if let Some(stray) = stray.filter(|stray| stray.inner != first_span) {
            diagnostic = stray.explain(diagnostic);
        }
        if let Some(ending) = &check.ending {
            diagnostic = with_missing_rules(diagnostic, (tree, sources), &rules, ending, missing);
        }
        diagnostics.push(diagnostic.with_note(format!("it does not cover `{example}`")));
    }
    if let Some(report) = reporter(check.redundant) {
        let (_, uses) = decision.uses();
        let dead = rules.iter().zip(uses).filter(|&(_, uses)| uses == 0);
        let mut suspect = None;
        for (&(_, span), _) in dead {
            let mut diagnostic = report(span, "this rule is redundant".to_owned())
                .with_note("the rules before it cover every value that it matches");
            let patterns = rules.iter().flat_map(|&(patterns, _)| patterns);
            if let Some(variable) = suspect.get_or_insert_with(|| capitalised(tree, patterns))
                && variable.span.end <= span.start
            {
                let caption =
                    format!("`{}` is not a constructor, so it matches anything", variable.name);
                diagnostic = diagnostic.with_label(variable.span, caption);
            }
            if let Some(stray) = stray.filter(|stray| stray.rule == span) {
                diagnostic = stray.explain(diagnostic);
            }
            diagnostics.push(diagnostic);
        }
    }
}

/// The first variable that looks like a constructor, and may be a misspelt one.
fn capitalised<'tree, 'rule>(
    tree: &'tree Tree,
    patterns: impl Iterator<Item = &'rule PatternId>,
) -> Option<&'tree Variable> {
    let mut found = None;
    for &pattern in patterns {
        tree.walk_pattern(pattern, &mut |kind| {
            if let &PatternKind::Variable(variable) = kind
                && tree.variables[variable].name.as_str().starts_with(char::is_uppercase)
            {
                found.get_or_insert(&tree.variables[variable]);
            }
        });
    }
    found
}

fn reporter(report: Report) -> Option<fn(Span, String) -> Diagnostic> {
    match report {
        Report::Ignore => None,
        Report::Warn => Some(Diagnostic::warning),
        Report::Error => Some(Diagnostic::error),
    }
}
