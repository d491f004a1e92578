//! The description of a type that tells [`Entry::Share`](crate::Entry::Share) what it may merge.
//!
//! A header does not say whether its object is mutable, nor which of its last bytes are padding.
//! The description does. It is a graph with a node for each type, written as 32-bit words:
//!
//! ```text
//! description = start of node 0, start of node 1, ..., then the nodes
//! node        = kind, start of variant 0, start of variant 1, ..., then the variants
//! variant     = bytes in use, count of traced fields, the node of each
//! ```
//!
//! An object's variant is the tag in its header. A sequence has one, which describes an element.

/// The node of the whole type.
pub const ROOT: u32 = 1;

/// What may be done with the objects that a node describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// Neither merged nor entered: functions, exceptions, and the values of a type variable.
    Opaque,
    /// Entered, and merged with its equals.
    Immutable,
    /// Entered, but never merged.
    Mutable,
    /// The value is an immediate, or else is the one field of the one variant.
    Transparent,
}

impl NodeKind {
    /// The kind that is written as `word`.
    pub const fn from_word(word: u32) -> Self {
        [Self::Opaque, Self::Immutable, Self::Mutable, Self::Transparent][word as usize]
    }
}
