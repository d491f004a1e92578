//! The extensions of Successor ML, under the names that MLton's annotations give them, and SML/NJ's.

use bitflags::bitflags;
use flint_ir::{Diagnostic, Span};

use super::Parsed;

bitflags! {
    /// A set of extensions to the grammar. The default is the empty set: Standard ML '97.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Extensions: u16 {
        const DO = 1;
        const NUMBERS = 1 << 1;
        const LINE_COMMENTS = 1 << 2;
        const OPTIONAL_BAR = 1 << 3;
        const OPTIONAL_SEMICOLON = 1 << 4;
        const OR_PATTERNS = 1 << 5;
        const RECORD_PUNS = 1 << 6;
        const SIGNATURE_WITHTYPE = 1 << 7;
        const VECTOR_EXPRESSIONS = 1 << 8;
        const VECTOR_PATTERNS = 1 << 9;
        const WHERE_STRUCTURE = 1 << 10;
        const STRUCTURE_DEFINITIONS = 1 << 11;
        const TOP_LEVEL_LOCAL = 1 << 12;
        const SEQUENTIAL_WITHTYPE = 1 << 13;
    }
}

impl Extensions {
    const NOT_SUCCESSOR_ML: Self = Self::WHERE_STRUCTURE
        .union(Self::STRUCTURE_DEFINITIONS)
        .union(Self::TOP_LEVEL_LOCAL)
        .union(Self::SEQUENTIAL_WITHTYPE);

    /// What SML/NJ accepts by default.
    pub(crate) const SML_NJ: Self = Self::NOT_SUCCESSOR_ML
        .union(Self::OR_PATTERNS)
        .union(Self::SIGNATURE_WITHTYPE)
        .union(Self::VECTOR_EXPRESSIONS)
        .union(Self::VECTOR_PATTERNS);

    const ANNOTATIONS: [(&str, Self); 19] = [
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
        ("allowExtendedTextConsts", Self::empty()),
        ("allowExtendedConsts", Self::NUMBERS),
        ("allowVectorExpsAndPats", Self::VECTOR_EXPRESSIONS.union(Self::VECTOR_PATTERNS)),
        ("allowSuccessorML", Self::NOT_SUCCESSOR_ML.complement()),
        ("allowWhereStructure", Self::WHERE_STRUCTURE),
        ("allowSigStructureDefs", Self::STRUCTURE_DEFINITIONS),
        ("allowLocalModules", Self::TOP_LEVEL_LOCAL),
        ("allowSequentialWithtype", Self::SEQUENTIAL_WITHTYPE),
        ("allowSMLofNJ", Self::SML_NJ),
    ];

    /// The extensions that an annotation switches.
    pub(super) fn named(annotation: &str) -> Option<Self> {
        Self::ANNOTATIONS.iter().find(|(name, _)| *name == annotation).map(|&(_, set)| set)
    }

    /// Refuses `construct` unless `extension` is in the set.
    pub(super) fn require(self, extension: Self, construct: &str, span: Span) -> Parsed<()> {
        if self.contains(extension) {
            return Ok(());
        }
        let entry = Self::ANNOTATIONS.iter().find(|(_, set)| *set == extension);
        let (annotation, _) = entry.expect("every extension has an annotation");
        let dialect =
            if Self::NOT_SUCCESSOR_ML.contains(extension) { "SML/NJ" } else { "Successor ML" };
        let help =
            format!("allow this {dialect} extension with the annotation \"{annotation} true\"");
        Err(Diagnostic::error(span, format!("Standard ML has no {construct}")).with_help(help))
    }
}
