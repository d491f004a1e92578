//! From files to syntax trees.

pub(crate) mod ast;
pub(crate) mod fixity;

/// The greatest height of a syntax tree. Later stages recurse on nesting, and this bounds their
/// stack.
pub(crate) const NESTING_LIMIT: u32 = 10_000;
