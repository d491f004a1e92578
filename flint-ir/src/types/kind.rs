//! Kinds, and the constraints that type parameters put on their arguments.

use std::fmt;

/// A set of types, or of type constructors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Any type.
    Mono,
    /// The types whose values are one word that the collector can inspect.
    Box,
    /// The constructors that make a type from types of kind `mono`.
    Constructor {
        /// How many arguments they take; at least one.
        arity: u32,
        /// Whether every type that they make is of kind `box`.
        is_boxed: bool,
    },
}

impl Kind {
    /// The kind of what takes `arity` arguments, perhaps none, and then is or is not boxed.
    pub fn new(arity: usize, is_boxed: bool) -> Self {
        match (arity, is_boxed) {
            (0, false) => Self::Mono,
            (0, true) => Self::Box,
            _ => Self::Constructor { arity: arity as u32, is_boxed },
        }
    }

    /// How many arguments it takes to make a type.
    pub fn arity(self) -> usize {
        match self {
            Self::Mono | Self::Box => 0,
            Self::Constructor { arity, .. } => arity as usize,
        }
    }

    /// Whether this is `box`, or makes only types of that kind. Native code can be shared over such
    /// a kind.
    pub fn is_boxed(self) -> bool {
        matches!(self, Self::Box | Self::Constructor { is_boxed: true, .. })
    }

    /// The greatest subkind that [is boxed](Self::is_boxed).
    #[must_use]
    pub fn boxed(self) -> Self {
        Self::new(self.arity(), true)
    }

    /// Whether everything of this kind is also of kind `other`.
    pub fn is_subkind_of(self, other: Self) -> bool {
        self == other || self == other.boxed()
    }
}

/// The kind as IR text writes it: `box`, or `mono -> mono -> box`.
impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = if self.is_boxed() { "box" } else { "mono" };
        write!(formatter, "{}{result}", "mono -> ".repeat(self.arity()))
    }
}

/// What a type parameter asks of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// The kind that they have.
    pub kind: Kind,
    /// Whether they admit equality. A constructor does if it makes such types from such types.
    pub equality: bool,
}

impl Constraint {
    /// The constraint that every type meets.
    pub const ANY: Self = Self { kind: Kind::Mono, equality: false };
    /// The constraint that the types of kind `box` meet.
    pub const BOX: Self = Self { kind: Kind::Box, equality: false };
}
