//! Objects with their layouts, and static data.

use dashu_int::IBig;
use flint_ir::{BuiltinException, Name, Span};
use la_arena::Idx;

use super::{Mutability, Representation, Value};

/// A static object or slot of a [`Program`](super::Program).
pub type StaticId = Idx<Static>;

/// An object of fixed size: a record, a constructor, a ref, an exception or a closure block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// Its size, without the header; at least one.
    pub words: u16,
    /// How many words at its start are traced. Each of them has a field.
    pub traced: u16,
    /// The tag in its header.
    pub tag: u16,
    /// Whether it can change. Each mutable object has an identity of its own.
    pub mutability: Mutability,
    /// What it starts with, in the order of their offsets. Any other bytes are padding.
    pub fields: Vec<Field>,
}

/// One field of a [`Record`]. It is as wide as its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The distance in bytes from the untagged pointer, which points just past the header.
    pub offset: u32,
    /// The contents.
    pub value: Value,
}

impl Record {
    /// What the field at this offset starts with, if there is one.
    pub fn field_at(&self, offset: i64) -> Option<Value> {
        let found = self.fields.binary_search_by_key(&offset, |field| i64::from(field.offset));
        Some(self.fields[found.ok()?].value)
    }

    /// The same, if it may take the place of a load.
    pub(crate) fn operand_at(&self, offset: i64) -> Option<Value> {
        self.field_at(offset).filter(|value| !value.is_closure_part())
    }
}

/// Memory at a fixed address, aligned to a word. Statics may refer to each other in any order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Static {
    /// The name in the source, if it has one.
    pub name: Option<Name>,
    /// The source that gives it its value.
    pub span: Span,
    /// What it holds.
    pub contents: Contents,
    /// Whether it only ever keeps a bounded amount of memory alive, and so may be a root for good.
    /// Otherwise it keeps what it holds only while code that can still run reads it.
    pub bounded: bool,
    /// What it is, if the phrases of a top level have only one between them.
    pub shared: Option<Shared>,
}

/// A [`Static`] that all the code in a process must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shared {
    /// The tag of a built-in exception.
    Tag(BuiltinException),
    /// The slot of the function that takes interrupts.
    InterruptHandler,
}

/// What a [`Static`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Contents {
    /// A record whose fields are constants.
    Record(Record),
    /// A sequence of bytes.
    String(Box<[u8]>),
    /// An integer that is too large to be an immediate.
    BigInteger(IBig),
    /// One word with no header, zero at first, that holds a top-level value. Its address is used
    /// only as the base of a load or a store.
    Slot(Representation),
}

impl Contents {
    /// How many words at its start may come to point into the heap.
    pub fn root_words(&self) -> u16 {
        match self {
            Self::Record(record) if record.mutability == Mutability::Mutable => record.traced,
            Self::Slot(representation) => u16::from(*representation == Representation::Traced),
            Self::Record(_) | Self::String(_) | Self::BigInteger(_) => 0,
        }
    }
}

impl Static {
    /// A static that has no counterpart in the source.
    pub fn anonymous(contents: Contents) -> Self {
        Self { name: None, span: Span::NONE, contents, bounded: false, shared: None }
    }
}
