//! What a variable or a field holds.

use std::fmt;

use flint_abi::pointer_tag_offset;
use flint_ir::world::Datum;
use flint_ir::{IntWidth, MAXIMUM_LENGTH, RealWidth, TypeId};

use super::heap::ObjectId;
use crate::{FunctionId, Representation, Shape, Value};

/// Two traced words are equal exactly if their bits would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// Memory that nothing has written.
    Unwritten,
    /// Sign-extended.
    Int(IntWidth, i64),
    /// The encoding, zero-extended.
    Real(RealWidth, u64),
    /// An odd number, or zero for null.
    Immediate(i64),
    /// So many bytes past the start of an object. They are a pointer tag, or lead to a closure
    /// inside a block.
    Pointer(ObjectId, i32),
    Code(FunctionId),
    Infix(u16),
    /// The machine has its lanes.
    Vector(Shape),
}

impl Word {
    pub const NULL: Self = Self::Immediate(0);

    pub fn int(value: i64) -> Self {
        Self::Int(IntWidth::W64, value)
    }

    #[inline(always)]
    pub fn constant(value: Value) -> Self {
        match value {
            Value::Int(width, bits) => Self::Int(width, bits),
            Value::Real(width, bits) => Self::Real(width, bits),
            Value::Immediate(bits) => Self::Immediate(bits),
            Value::Static { object, pointer_tag } => {
                Self::Pointer(ObjectId::of_static(object), pointer_tag_offset(pointer_tag))
            }
            Value::Code(function) => Self::Code(function),
            Value::Infix(words) => Self::Infix(words),
            Value::Variable(_) => unreachable!("a variable is no constant"),
        }
    }

    /// The word whose bits are all zero.
    pub fn zero(representation: Representation) -> Self {
        Self::from_bits(representation, 0)
    }

    pub fn from_bits(representation: Representation, bits: u64) -> Self {
        match representation {
            Representation::Traced => Self::Immediate(bits as i64),
            Representation::Int(width) => Self::Int(width, width.signed(bits as i64)),
            Representation::Real(width) => Self::Real(width, bits),
            Representation::Vector(_) => unreachable!("a vector is more than a word"),
        }
    }

    /// The bits of a number.
    pub fn bits(self) -> Option<u64> {
        match self {
            Self::Int(_, bits) => Some(bits as u64),
            Self::Real(_, bits) => Some(bits),
            _ => None,
        }
    }

    /// That of the variables that can hold it, if any can.
    #[inline(always)]
    pub fn representation(self) -> Option<Representation> {
        match self {
            Self::Int(width, _) => Some(Representation::Int(width)),
            Self::Real(width, _) => Some(Representation::Real(width)),
            Self::Immediate(_) | Self::Pointer(..) => Some(Representation::Traced),
            Self::Vector(shape) => Some(Representation::Vector(shape)),
            Self::Unwritten | Self::Code(_) | Self::Infix(_) => None,
        }
    }

    pub fn is_length(self) -> bool {
        matches!(self, Self::Int(_, length) if length as u64 <= MAXIMUM_LENGTH)
    }

    pub fn object(self) -> Option<ObjectId> {
        if let Self::Pointer(object, _) = self { Some(object) } else { None }
    }

    /// The value of an operand that the checker has seen to be an integer.
    #[inline(always)]
    pub fn integer(self) -> i64 {
        let Self::Int(_, value) = self else { unreachable!("the operand is an integer") };
        value
    }

    /// The same, for any number.
    #[inline(always)]
    pub fn number(self) -> Datum {
        match self {
            Self::Int(width, bits) => Datum::Int(width, bits),
            Self::Real(width, bits) => Datum::Real(width, bits),
            _ => unreachable!("the operand is a number"),
        }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unwritten => write!(formatter, "memory that was never written"),
            Self::Int(width, value) => write!(formatter, "the i{} {value}", width.bits()),
            Self::Real(width, _) => write!(formatter, "{}", kind(Representation::Real(width))),
            Self::Vector(shape) => write!(formatter, "{}", kind(Representation::Vector(shape))),
            Self::NULL => write!(formatter, "null"),
            Self::Immediate(bits) => write!(formatter, "the immediate #{bits}"),
            Self::Pointer(..) => write!(formatter, "a pointer"),
            Self::Code(_) => write!(formatter, "a code address"),
            Self::Infix(_) => write!(formatter, "a header"),
        }
    }
}

/// A representation, as messages name it.
pub(super) fn kind(representation: Representation) -> String {
    match representation {
        Representation::Traced => "a word".into(),
        Representation::Int(width) => format!("an i{}", width.bits()),
        Representation::Real(width) => format!("an f{}", width as u32),
        Representation::Vector(_) => format!("an {representation}"),
    }
}

/// The type argument that stands for a representation. Only those of numbers matter to a primitive.
pub(super) fn type_of(representation: Option<Representation>) -> TypeId {
    match representation {
        Some(Representation::Int(width)) => TypeId::int(width),
        Some(Representation::Real(width)) => TypeId::real(width),
        Some(Representation::Traced | Representation::Vector(_)) | None => TypeId::UNIT,
    }
}
