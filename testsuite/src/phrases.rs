//! Finds the phrases of SML text, so that they can be exchanged or removed.

use std::ops::Range;

use flintc::Input;
use flintc::frontend::{self, Options, SyntaxNode};
use flintc::ir::{SourceFile, Span};

/// Phrases that can stand in each other's place, as far as the grammar goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Expression,
    Pattern,
    Type,
    Declaration,
    Structure,
    Signature,
    Specification,
    /// A rule, a field, a constructor or the like, which can replace only its own kind.
    Other(&'static str),
}

pub(crate) struct Phrase {
    pub sort: Sort,
    pub range: Range<usize>,
}

/// Every phrase of a text, each before those within it, if it parses.
pub(crate) fn phrases(text: &[u8], options: &Options) -> Option<Vec<Phrase>> {
    let outcome = frontend::parse(Input::Text { name: "phrases.sml", text }, options);
    let file = outcome.syntax.first()?;
    let mut found = Vec::new();
    gather(file, Sort::Declaration, outcome.sources.file(file.span)?, &mut found);
    Some(found)
}

/// Lists the phrases below `node`, which is one of this sort or a part of one.
fn gather(node: &SyntaxNode, within: Sort, source: &SourceFile, found: &mut Vec<Phrase>) {
    for (position, child) in node.children.iter().enumerate() {
        let is_last = position + 1 == node.children.len();
        let sort = match (within, node.kind, child.kind) {
            (_, _, kind) if kind.ends_with("-type") || kind == "type-variable" => Sort::Type,
            (_, "file" | "struct" | "hidden" | "shown", _) => Sort::Declaration,
            (_, "let", _) if !is_last => Sort::Declaration,
            (_, "sig", _) => Sort::Specification,
            (_, "opaque" | "transparent", _) if is_last => Sort::Signature,
            (_, "signature" | "include", _) | (_, _, "sig" | "where") => Sort::Signature,
            (Sort::Specification, "structure", _) => Sort::Signature,
            (_, "structure" | "functor", _) => Sort::Structure,
            (Sort::Structure, "binding", _) if !is_last => Sort::Signature,
            (_, "rule" | "clause" | "binding" | "rec-binding", _) if !is_last => Sort::Pattern,
            (Sort::Declaration, "binding" | "rec-binding" | "clause", _) => Sort::Expression,
            (_, "do" | "expression", _) => Sort::Expression,
            _ => within,
        };
        let is_part = matches!(
            child.kind,
            "rule"
                | "clause"
                | "field"
                | "constructor"
                | "function"
                | "description"
                | "binding"
                | "rec-binding"
                | "type-binding"
                | "datatype-binding"
        );
        let is_whole = match sort {
            Sort::Declaration | Sort::Specification => {
                !matches!(child.kind, "name" | "hidden" | "shown")
            }
            _ => node.kind != "clause" || is_last,
        };
        if child.span != Span::NONE && (is_part || is_whole) {
            let sort = if is_part { Sort::Other(child.kind) } else { sort };
            found.push(Phrase { sort, range: source.range(child.span) });
        }
        gather(child, sort, source, found);
    }
}
