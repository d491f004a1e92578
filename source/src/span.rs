//! Places in the source.

use crate::Scope;

/// A range of bytes in one of a program's [`Sources`](crate::Sources).
///
/// The span of a piece of IR is its *site*: it also has a [`Scope`], which says in what function the
/// code was written and through which calls it has been inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset just past the last byte.
    pub end: u32,
    pub(crate) scope: Scope,
}

impl Span {
    /// The span of code that comes from no file.
    pub const NONE: Self = Self::new(0, 0);

    /// The bytes `start..end`, at the top level.
    pub const fn new(start: u32, end: u32) -> Self {
        Self { start, end, scope: Scope::TOP_LEVEL }
    }

    /// The least span that covers both.
    pub fn to(self, other: Self) -> Self {
        match (self, other) {
            (Self::NONE, span) | (span, Self::NONE) => span,
            _ => Self { start: self.start.min(other.start), end: self.end.max(other.end), ..self },
        }
    }

    /// This span, or `other` if this is [`NONE`](Self::NONE).
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }

    /// Where the code is written, and how it came to be here.
    pub fn scope(self) -> Scope {
        self.scope
    }

    /// The same bytes in another scope. [`NONE`](Self::NONE) stays as it is.
    #[must_use]
    pub fn within(self, scope: Scope) -> Self {
        if self == Self::NONE { self } else { Self { scope, ..self } }
    }

    /// The bytes alone, which all the copies of a piece of code have in common.
    #[must_use]
    pub fn unscoped(self) -> Self {
        Self::new(self.start, self.end)
    }
}
