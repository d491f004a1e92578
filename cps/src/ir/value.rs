//! Operands, and how they are held.

use flint_ir::{IntWidth, RealWidth};
use smallvec::SmallVec;

use super::{FunctionId, Shape, StaticId, Variable};

/// How a value is held in a register or in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Representation {
    /// One word that the collector inspects: an immediate if its low bit is 1, or else null or a
    /// pointer, which may carry a pointer tag in bits 1 and 2.
    Traced,
    /// So many bits, with no sign. What lies above them in a register is the code generator's
    /// business: no operation reads it.
    Int(IntWidth),
    /// An IEEE number.
    Real(RealWidth),
    /// Several numbers. No constant is one.
    Vector(Shape),
}

impl Representation {
    /// The 64-bit integers, which include lengths, indices and shift counts.
    pub const INT: Self = Self::Int(IntWidth::W64);

    /// The size in memory, which is also the alignment of all but a vector.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Traced => 8,
            Self::Int(width) => width.bits() / 8,
            Self::Real(width) => width as u32 / 8,
            Self::Vector(shape) => shape.width as u32 / 8,
        }
    }

    /// The shape, if this is a vector.
    pub fn shape(self) -> Option<Shape> {
        if let Self::Vector(shape) = self { Some(shape) } else { None }
    }
}

/// An operand. All but a variable are constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A variable of the function.
    Variable(Variable),
    /// An integer's bits, sign-extended.
    Int(IntWidth, i64),
    /// A real's IEEE encoding, zero-extended.
    Real(RealWidth, u64),
    /// The traced word with exactly these bits: an odd number, or zero for null.
    Immediate(i64),
    /// The traced word that is the address of a static object plus twice `pointer_tag`.
    Static {
        /// The object or slot.
        object: StaticId,
        /// From 0 to 3.
        pointer_tag: u8,
    },
    /// The address of a function's code. It occurs only as a field of a closure.
    Code(FunctionId),
    /// The header before a code address that lies so many words into a closure block. It occurs
    /// only as a field of a closure.
    Infix(u16),
}

/// A few operands.
pub type Values = SmallVec<[Value; 2]>;

impl Value {
    /// The empty record.
    pub const UNIT: Self = Self::Immediate(1);

    /// A 64-bit integer.
    pub fn int(value: i64) -> Self {
        Self::Int(IntWidth::W64, value)
    }

    /// A constant that fills a place whose contents do not matter.
    pub(crate) fn blank(representation: Representation) -> Self {
        match representation {
            Representation::Traced => Self::UNIT,
            Representation::Int(width) => Self::Int(width, 0),
            Representation::Real(width) => Self::Real(width, 0),
            Representation::Vector(_) => unreachable!("no object or result holds a vector"),
        }
    }

    /// The address of a static object or slot, with no pointer tag.
    pub fn address_of(object: StaticId) -> Self {
        Self::Static { object, pointer_tag: 0 }
    }

    /// The variable, if this is one.
    pub fn variable(self) -> Option<Variable> {
        match self {
            Self::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The function, if this is the address of its code.
    pub(crate) fn code(self) -> Option<FunctionId> {
        match self {
            Self::Code(function) => Some(function),
            _ => None,
        }
    }

    /// Whether this is anything but a variable.
    pub fn is_constant(self) -> bool {
        self.variable().is_none()
    }

    /// Whether this may only be a field of a record, and never an operand.
    pub(crate) fn is_closure_part(self) -> bool {
        matches!(self, Self::Code(_) | Self::Infix(_))
    }
}

impl From<Variable> for Value {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}
