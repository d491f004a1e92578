//! The wording that remarks about instances share.

use std::ops::Range;

use flint_ir::{Program, Rewriter, Span, TypeList};

/// A remark lists no more uses than this.
const MOST_LISTED: usize = 4;

/// An instance as a remark shows it. The types are put into words where they are written, since
/// their variables mean nothing elsewhere.
pub(crate) struct Use {
    arguments: Vec<String>,
    span: Span,
}

impl Use {
    /// The instance at `arguments` that is being rewritten.
    pub(crate) fn here(rewriter: &Rewriter, arguments: TypeList) -> Self {
        let describe = |&argument| rewriter.display_type(argument).to_string();
        let arguments = rewriter.program.types[arguments].iter().map(describe).collect();
        Self { arguments, span: rewriter.span }
    }

    /// Lists what `uses` pass for some `parameters`, each answer with the first place that gives
    /// it: ``` `int` (a.sml:3:9) and `string` (a.sml:7:2)```.
    pub(crate) fn summarize(program: &Program, uses: &[Self], parameters: Range<usize>) -> String {
        let mut uses: Vec<_> =
            uses.iter().map(|it| (it.arguments[parameters.clone()].join(", "), it.span)).collect();
        // The user's own uses come first, in the order of the source.
        let rank = |span: Span| (program.sources.is_library(span), span);
        uses.sort_by(|(left, here), (right, there)| {
            (left, rank(*here)).cmp(&(right, rank(*there)))
        });
        uses.dedup_by(|(later, _), (first, _)| later == first);
        uses.sort_by_key(|&(_, span)| rank(span));
        let listed = uses.iter().take(MOST_LISTED).map(|(types, span)| {
            match program.sources.locate(*span) {
                Some(location) => format!("`{types}` ({location})"),
                None => format!("`{types}`"),
            }
        });
        let rest = uses.len().checked_sub(MOST_LISTED).filter(|&rest| rest > 0);
        conjoin(listed.chain(rest.map(|rest| format!("{rest} more"))), ", ", " and ")
    }
}

/// Joins phrases with `between`, and the last two with `last`.
pub(crate) fn conjoin(phrases: impl Iterator<Item = String>, between: &str, last: &str) -> String {
    let mut phrases: Vec<_> = phrases.collect();
    match phrases.pop() {
        Some(end) if !phrases.is_empty() => format!("{}{last}{end}", phrases.join(between)),
        end => end.unwrap_or_default(),
    }
}
