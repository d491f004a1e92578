//! Offers the rules that a match lacks, laid out like those that it has.

use flint_ir::{Diagnostic, Sources, Span};
use hashbrown::HashMap;

use super::example::Wording;
use crate::service::text::{Blanked, STUB, line_end};
use crate::typed::{Ending, PatternId, PatternKind, Tree};
use crate::types::DatatypeId;

/// With more missing cases than this, one rule is offered for the rest.
const RULE_LIMIT: usize = 100;

/// `missing` gives the patterns of the missing rules, up to a limit.
pub(super) fn with_missing_rules(
    diagnostic: Diagnostic,
    (tree, sources): (&Tree, &Sources),
    rules: &[(&[PatternId], Span)],
    ending: &Ending,
    missing: impl FnOnce(&Wording<'_>, usize) -> Vec<String>,
) -> Diagnostic {
    let (Some(file), Some(&(patterns, last))) = (sources.file(ending.body), rules.last()) else {
        return diagnostic;
    };
    let mut qualifiers = HashMap::new();
    for &pattern in rules.iter().flat_map(|rule| rule.0) {
        let text = |span| &file.text()[file.range(span)];
        find_qualifiers(tree, pattern, &text, &mut qualifiers);
    }
    let (is_parameter, in_scope) = (ending.function.is_some(), Some(&ending.in_scope));
    let wording = Wording { qualifiers, is_parameter, in_scope };
    let mut cases = missing(&wording, RULE_LIMIT + 1);
    if let Some(rest) = cases.get_mut(RULE_LIMIT) {
        *rest = vec!["_"; patterns.len()].join(" ");
    }

    let (_, before) = file.line_up_to(file.range(last).start);
    let margin = match before.trim_ascii() {
        b"|" => String::from_utf8_lossy(before).into(),
        _ => format!("{}| ", Blanked(&before[..before.len().saturating_sub(2)])),
    };
    let rule = |case| match ending.function {
        Some((name, true)) => format!("op {name} {case} = {STUB}"),
        Some((name, false)) => format!("{name} {case} = {STUB}"),
        None => format!("{case} => {STUB}"),
    };
    let newline = line_end(file);
    let text: String = cases.into_iter().map(|it| [newline, &margin, &rule(it)].concat()).collect();
    let [start, end] = [ending.body.start, ending.body.end].map(|at| Span::new(at, at));
    let edits = match ending.is_open {
        true => vec![(start, "(".into()), (end, format!("){text}"))],
        false => vec![(end, text)],
    };
    diagnostic.with_fix("Add the missing cases", edits)
}

/// Notes how each constructor in `pattern` is written, up to its last dot.
fn find_qualifiers<'text>(
    tree: &Tree,
    pattern: PatternId,
    text: &impl Fn(Span) -> &'text [u8],
    qualifiers: &mut HashMap<DatatypeId, &'text str>,
) {
    let mut pending = vec![pattern];
    while let Some(pattern) = pending.pop() {
        let pattern = &tree.patterns[pattern];
        pending.extend(pattern.kind.parts());
        if let PatternKind::Constructor(constructor, argument) = pattern.kind {
            let head = argument.map_or(pattern.span.end, |it| tree.patterns[it].span.start);
            let head = text(Span::new(pattern.span.start, head.max(pattern.span.start)));
            let start = head.iter().position(u8::is_ascii_alphabetic).unwrap_or(head.len());
            let end = head.iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1);
            let qualifier = head.get(start..end).and_then(|it| str::from_utf8(it).ok());
            qualifiers.entry(constructor.datatype).or_insert(qualifier.unwrap_or_default());
        }
    }
}
