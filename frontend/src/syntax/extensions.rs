//! The Successor ML extensions, under the names that MLton's annotations give them.

use flint_ir::{Diagnostic, Span};

use super::Parsed;

/// A set of extensions to the grammar. The default is the empty set: Standard ML '97.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Extensions(u16);

impl Extensions {
    pub(super) const DO: Self = Self(1);
    pub(super) const NUMBERS: Self = Self(1 << 1);
    pub(super) const LINE_COMMENTS: Self = Self(1 << 2);
    pub(super) const OPTIONAL_BAR: Self = Self(1 << 3);
    pub(super) const OPTIONAL_SEMICOLON: Self = Self(1 << 4);
    pub(super) const OR_PATTERNS: Self = Self(1 << 5);
    pub(super) const RECORD_PUNS: Self = Self(1 << 6);
    pub(super) const SIGNATURE_WITHTYPE: Self = Self(1 << 7);
    pub(super) const VECTOR_EXPRESSIONS: Self = Self(1 << 8);
    pub(super) const VECTOR_PATTERNS: Self = Self(1 << 9);
    pub(crate) const ALL: Self = Self((1 << 10) - 1);

    const ANNOTATIONS: [(&str, Self); 14] = [
        ("allowDoDecls", Self::DO),
        ("allowExtendedNumConsts", Self::NUMBERS),
        ("allowLineComments", Self::LINE_COMMENTS),
        ("allowOptBar", Self::OPTIONAL_BAR),
        ("allowOptSemicolon", Self::OPTIONAL_SEMICOLON),
        ("allowOrPats", Self::OR_PATTERNS),
        ("allowRecordPunExps", Self::RECORD_PUNS),
        ("allowSigWithtype", Self::SIGNATURE_WITHTYPE),
        ("allowVectorExps", Self::VECTOR_EXPRESSIONS),
        ("allowVectorPats", Self::VECTOR_PATTERNS),
        // Text constants may always hold UTF-8, so that half of the pair switches nothing.
        ("allowExtendedTextConsts", Self(0)),
        ("allowExtendedConsts", Self::NUMBERS),
        ("allowVectorExpsAndPats", Self(Self::VECTOR_EXPRESSIONS.0 | Self::VECTOR_PATTERNS.0)),
        ("allowSuccessorML", Self::ALL),
    ];

    /// The extensions that an annotation switches.
    pub(super) fn named(annotation: &str) -> Option<Self> {
        Self::ANNOTATIONS.iter().find(|(name, _)| *name == annotation).map(|&(_, set)| set)
    }

    pub(super) fn set(&mut self, extensions: Self, allowed: bool) {
        self.0 = if allowed { self.0 | extensions.0 } else { self.0 & !extensions.0 };
    }

    pub(super) fn contains(self, extension: Self) -> bool {
        self.0 & extension.0 == extension.0
    }

    /// Refuses `construct` unless `extension` is in the set.
    pub(super) fn require(self, extension: Self, construct: &str, span: Span) -> Parsed<()> {
        if self.contains(extension) {
            return Ok(());
        }
        let entry = Self::ANNOTATIONS.iter().find(|(_, set)| *set == extension);
        let (annotation, _) = entry.expect("every extension has an annotation");
        let help =
            format!("allow this Successor ML extension with the annotation \"{annotation} true\"");
        Err(Diagnostic::error(span, format!("Standard ML has no {construct}")).with_help(help))
    }
}
