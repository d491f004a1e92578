//! Statements: everything that neither branches nor raises.

use flint_abi::SEQUENCE_ELEMENTS;
use flint_ir::{Effects, Name, Primitive, Span};

use super::{
    FunctionId, Record, RegionOperation, Representation, Value, Values, Variable, VectorOperation,
};

/// An operation, and a name for its result.
#[derive(Clone, Debug)]
pub struct Statement {
    /// Present exactly if the operation has a result. Its representation says how wide a load, a
    /// conversion or a foreign result is.
    pub result: Option<Variable>,
    /// What to do.
    pub operation: Operation,
    /// Its site. One that has none counts as a part of the code before it.
    pub span: Span,
}

impl Statement {
    /// A statement that has a result.
    pub fn bind(result: Variable, operation: Operation) -> Self {
        Self { result: Some(result), operation, span: Span::NONE }
    }

    /// A statement that has no result.
    pub fn effect(operation: Operation) -> Self {
        Self { result: None, operation, span: Span::NONE }
    }

    /// What is left of the raise at this site, once it is a jump or a return.
    pub fn mark(site: Span) -> Self {
        Self::effect(Operation::primitive(Primitive::ExceptionMark, &[])).at(site)
    }

    /// The same statement, with this site.
    #[must_use]
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }
}

/// Something that a [`Statement`] does. None raises.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// A primitive of the lambda IR, whose widths are those of its operands and its result.
    ///
    /// Only these occur, and the code before each has made its checks:
    ///
    /// - `add`, `sub`, `mul`, `neg`, `and`, `or`, `xor`, `not`, `sext` and `zext`;
    /// - `shl`, `shr` and `sar`, with a count that is less than the width;
    /// - `div`, `mod`, `quot` and `rem`, with a divisor that is neither 0 nor -1, and `udiv` and
    ///   `urem`, with one that is not 0;
    /// - every `real.*` but the three tests;
    /// - every `intinf.*` but `neg`, `to_int` and the three tests. These are the slow paths, and a
    ///   divisor is not 0;
    /// - `array.copy`, whose source may be a vector;
    /// - `ref.compare_and_swap` and `array.compare_and_swap`, which have the write barrier in them;
    /// - `string.compare`, and `string.eq`, which gives the 64-bit integer 0 or 1;
    /// - `exn.trace`, `exn.mark` and `exn.backtrace`;
    /// - every `sys.*`, `fork.*`, `weak.*`, `c.*` and `top.*`, at a traced type if any, and
    ///   every `control.*` but
    ///   `on_interrupt`. The transfer after `sys.exit` and `control.resume` is `unreachable`.
    Primitive {
        /// Which one.
        primitive: Primitive,
        /// Its operands.
        operands: Values,
    },
    /// A routine of the runtime that no primitive names.
    Routine {
        /// Which one.
        routine: Routine,
        /// Its operands.
        operands: Values,
    },
    /// An operation on vectors, whose shapes are those of its operands and its result.
    Vector {
        /// Which one.
        operation: VectorOperation,
        /// Its operands.
        operands: Values,
    },
    /// Calls a C function. A result is a number.
    Foreign {
        /// The function's name in C, or [`Primitive::INDIRECT`].
        symbol: Name,
        /// Whether the result depends on the arguments and the rounding mode alone.
        pure: bool,
        /// The arguments.
        arguments: Vec<ForeignArgument>,
    },
    /// The same 64 bits in another representation: an immediate as an integer, or an odd integer as
    /// an immediate.
    Cast(Value),
    /// Allocates a record, and gives its address plus twice `pointer_tag`.
    Allocate {
        /// The layout and the contents.
        record: Record,
        /// From 0 to 3.
        pointer_tag: u8,
    },
    /// Allocates a sequence, which has its length at offset 0 and its elements from offset 8.
    /// Traced elements are null, and others arbitrary.
    AllocateSequence {
        /// What each element is.
        element: Representation,
        /// The number of elements: a 64-bit integer from 0 to `i32::MAX`.
        length: Value,
    },
    /// Begins or ends a region, or puts a sequence in one.
    Region(RegionOperation),
    /// Another closure of the same block: a traced pointer, moved by so many bytes.
    Sibling {
        /// One closure of the block.
        closure: Value,
        /// The distance to the other.
        offset: i32,
    },
    /// Reads memory.
    Load {
        /// Where.
        address: Address,
        /// Whether reading it again might give another value.
        mutability: Mutability,
    },
    /// Writes memory, as much as `value` is wide.
    Store {
        /// Where.
        address: Address,
        /// What.
        value: Value,
        /// Whether the value may point into the heap, so that the write barrier must come first.
        barrier: bool,
    },
    /// Before closure conversion, a nested function as a value. The functions of consecutive
    /// statements may refer to each other's results.
    Closure(FunctionId),
}

/// Whether memory can change once it has been initialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mutability {
    /// It cannot.
    Immutable,
    /// It can.
    Mutable,
}

/// A place in memory: `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// A traced pointer, or a 64-bit integer that is a C address. In code that never runs, it may
    /// be any constant.
    pub base: Value,
    /// A 64-bit integer.
    pub index: Option<Value>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    /// In bytes. It already makes up for a pointer tag, so it may be negative.
    pub offset: i32,
}

impl Address {
    /// The place at a fixed distance from a pointer.
    pub fn field(base: Value, offset: i32) -> Self {
        Self { base, index: None, scale: 1, offset }
    }

    /// The element of a sequence whose elements take `scale` bytes.
    pub fn element(sequence: Value, index: Value, scale: u8) -> Self {
        Self { base: sequence, index: Some(index), scale, offset: SEQUENCE_ELEMENTS }
    }
}

/// A routine of the runtime that no primitive names. None allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// `(sequence)`: copies the first element, if there is one, over all the others.
    SequenceFill,
    /// `(value, description)`: `sys.share`, with a string that describes the value's type.
    Share,
    /// `(a, b)`: the 64-bit integer -1, 0 or 1, as one big integer is below, at or above the other.
    BigCompare,
    /// `(n)`: the 64-bit integer 1 if a big integer fits in 64 signed bits, and 0 if not.
    BigFitsInt,
}

/// An argument of a C function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ForeignArgument {
    /// A number, or a traced pointer.
    pub value: Value,
    /// What to add to a pointer to get the address of its contents. It is zero for a number.
    pub offset: u8,
}

/// Calls `$visit` on each operand of `$operation`, by whichever kind of reference that is.
macro_rules! visit_operands {
    ($operation:expr, $visit:expr $(, $mutable:tt)?) => {{
        let mut visit = $visit;
        match $operation {
            Operation::Primitive { operands, .. }
            | Operation::Routine { operands, .. }
            | Operation::Vector { operands, .. } => {
                operands.into_iter().for_each(visit);
            }
            Operation::Foreign { arguments, .. } => {
                arguments.into_iter().for_each(|argument| visit(&$($mutable)? argument.value));
            }
            Operation::Region(
                RegionOperation::Sequence { region, length: value, .. }
                | RegionOperation::Adopt { region, value },
            ) => [region, value].into_iter().for_each(visit),
            Operation::Cast(value)
            | Operation::Region(RegionOperation::End { region: value, .. })
            | Operation::AllocateSequence { length: value, .. }
            | Operation::Sibling { closure: value, .. } => visit(value),
            Operation::Allocate { record: Record { fields, .. }, .. } => {
                fields.into_iter().for_each(|field| visit(&$($mutable)? field.value));
            }
            Operation::Load { address: Address { base, index, .. }, .. } => {
                std::iter::once(base).chain(index).for_each(visit);
            }
            Operation::Store { address: Address { base, index, .. }, value, .. } => {
                std::iter::once(base).chain(index).chain([value]).for_each(visit);
            }
            Operation::Closure(_) | Operation::Region(RegionOperation::Begin(_)) => {}
        }
    }};
}

impl Operation {
    /// A primitive on these operands.
    pub fn primitive(primitive: Primitive, operands: &[Value]) -> Self {
        Self::Primitive { primitive, operands: operands.into() }
    }

    /// Reads a field that never changes.
    pub fn select(base: Value, offset: i32) -> Self {
        Self::Load { address: Address::field(base, offset), mutability: Mutability::Immutable }
    }

    /// Whether a primitive only computes a number from numbers, and needs no help from the runtime.
    pub(crate) fn is_arithmetic(primitive: Primitive) -> bool {
        use Primitive::*;
        matches!(
            primitive,
            Add | Subtract
                | Multiply
                | Negate
                | And
                | Or
                | Xor
                | Not
                | SignExtend
                | ZeroExtend
                | ShiftLeft
                | ShiftRight
                | ShiftRightSigned
                | Divide
                | Modulo
                | Quotient
                | Remainder
                | DivideUnsigned
                | RemainderUnsigned
                | RealAdd
                | RealSubtract
                | RealMultiply
                | RealDivide
                | RealSquareRoot
                | RealNegate
                | RealAbsolute
                | RealFloor
                | RealFromInt
                | RealTruncate
                | RealConvert
                | RealToBits
                | RealFromBits
        )
    }

    /// What the operation may do. One that is `GUARDED` must stay below the tests that precede it.
    pub fn effects(&self) -> Effects {
        match self {
            Self::Primitive { primitive, .. } => match primitive {
                Primitive::ShiftLeft | Primitive::ShiftRight | Primitive::ShiftRightSigned => {
                    Effects::GUARDED
                }
                _ if primitive.effects().contains(Effects::RAISES) => Effects::GUARDED,
                _ => primitive.effects(),
            },
            Self::Routine { routine: Routine::SequenceFill | Routine::Share, .. } => {
                Effects::READS | Effects::WRITES
            }
            &Self::Foreign { symbol, pure, .. } => Primitive::Foreign { symbol, pure }.effects(),
            Self::Allocate { record, .. } => match record.mutability {
                Mutability::Immutable => Effects::empty(),
                Mutability::Mutable => Effects::GENERATES,
            },
            // Moving or reusing a vector could make it live across a call.
            Self::AllocateSequence { .. } | Self::Vector { .. } => {
                Effects::GENERATES | Effects::GUARDED
            }
            Self::Cast(_) | Self::Load { mutability: Mutability::Immutable, .. } => {
                Effects::GUARDED
            }
            Self::Load { mutability: Mutability::Mutable, .. } => Effects::READS | Effects::GUARDED,
            Self::Region(_) => {
                Effects::READS | Effects::WRITES | Effects::GENERATES | Effects::GUARDED
            }
            Self::Store { .. } => Effects::WRITES | Effects::GUARDED,
            Self::Routine { .. } | Self::Sibling { .. } | Self::Closure(_) => Effects::empty(),
        }
    }

    /// Visits the operands.
    #[inline(always)]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        visit_operands!(self, |value: &Value| visit(*value));
    }

    /// Lets `visit` change the operands.
    #[inline(always)]
    pub fn for_each_operand_mut(&mut self, visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, mut);
    }
}
