//! The operations of the machine IR. Each comment lists the operands, results last.

use std::num::NonZeroU32;

use flint_abi::{Convention, Entry};

use super::{Form, Vex};
use crate::register::{RBX, Registers};

/// The size of an integer or a real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Width {
    W8,
    W16,
    W32,
    W64,
}

impl Width {
    pub(crate) const fn bytes(self) -> u32 {
        1 << self as u32
    }

    pub(crate) const fn bits(self) -> u32 {
        8 * self.bytes()
    }

    /// The width at which to compute when the flags do not matter. Writing part of a register
    /// would make the result wait for the register's old contents.
    pub(crate) fn at_least_32(self) -> Self {
        self.max(Self::W32)
    }

    /// The low bits of `value`, read as a signed number.
    pub(crate) const fn signed(self, value: i64) -> i64 {
        value << (64 - self.bits()) >> (64 - self.bits())
    }

    /// The low bits of `value`, read as an unsigned number.
    pub(crate) const fn unsigned(self, value: i64) -> u64 {
        value as u64 & u64::MAX >> (64 - self.bits())
    }
}

/// A test of the flags, numbered as instructions encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Overflow = 0,
    NoOverflow = 1,
    Below = 2,
    AboveOrEqual = 3,
    Equal = 4,
    NotEqual = 5,
    BelowOrEqual = 6,
    Above = 7,
    Parity = 10,
    NoParity = 11,
    Less = 12,
    GreaterOrEqual = 13,
    LessOrEqual = 14,
    Greater = 15,
}

impl Condition {
    pub(crate) const fn negated(self) -> Self {
        match self {
            Self::Overflow => Self::NoOverflow,
            Self::NoOverflow => Self::Overflow,
            Self::Below => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::Below,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::BelowOrEqual => Self::Above,
            Self::Above => Self::BelowOrEqual,
            Self::Parity => Self::NoParity,
            Self::NoParity => Self::Parity,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
        }
    }

    /// The same test, after a comparison whose operands have changed places.
    pub(crate) const fn swapped(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::Above => Self::Below,
            Self::AboveOrEqual => Self::BelowOrEqual,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Overflow
            | Self::NoOverflow
            | Self::Equal
            | Self::NotEqual
            | Self::Parity
            | Self::NoParity => self,
        }
    }
}

/// The form of `base + (index << shift) + displacement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) base: Base,
    pub(crate) index_shift: Option<u8>,
    pub(crate) displacement: i32,
}

impl Address {
    /// How many operands it needs.
    pub(crate) fn parts(self) -> usize {
        usize::from(self.base == Base::Operand) + usize::from(self.index_shift.is_some())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    None,
    Operand,
    AllocationPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
}

/// Numbered as instructions encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Not = 2,
    Negate = 3,
}

/// Numbered as instructions encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShiftOp {
    RotateLeft = 0,
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

/// Numbered by opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RealOp {
    Add = 0x58,
    Multiply = 0x59,
    Subtract = 0x5c,
    /// The left operand if it is less, and otherwise the right.
    Minimum = 0x5d,
    Divide = 0x5e,
    /// The left operand if it is greater, and otherwise the right.
    Maximum = 0x5f,
}

impl RealOp {
    pub(crate) const fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Multiply)
    }
}

/// Which way a quotient goes. Only the last takes its operands as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Down,
    TowardZero,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// The function with this number.
    Function(u32),
    /// The function whose address is at the start of the closure that is passed.
    Closure,
    Runtime(Entry),
    /// An entry that may wait, while other workers collect.
    Blocking(Entry),
    /// A C function that may do the same. After its stack arguments, the overflow area has the
    /// objects that it is `lent`.
    Outside {
        word: Option<NonZeroU32>,
        stack_words: u16,
        reals: u8,
        lent: u16,
    },
    /// A C function, whose stack arguments wait in the overflow area.
    Foreign {
        /// The static word that holds its address, unless that is in [`C_FUNCTION`](crate::register::C_FUNCTION).
        word: Option<NonZeroU32>,
        stack_words: u16,
        reals: u8,
        calls_back: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// `results...`: names the values that are in registers at the start of a block. No code.
    Receive,
    /// `value`: keeps it alive. No code.
    Touch,
    /// `source, result`. Between the two register files, it copies the bits.
    Copy,
    /// `left, right, result`. If `checked`, it sets the overflow flag for the width.
    Binary { op: BinaryOp, width: Width, checked: bool },
    /// `operand, result`.
    Unary { op: UnaryOp, width: Width },
    /// `operand, count, result`, at 32 or 64 bits. Without BMI2, the count is a constant or in `rcx`.
    Shift { op: ShiftOp, width: Width },
    /// `operand, result`: extends to 64 bits.
    Extend { from: Width, signed: bool },
    /// `dividend in rax, divisor, quotient in rax, remainder in rdx`, at 32 or 64 bits.
    Divide { width: Width, rounding: Rounding },
    /// `left in rax, right, low half in rax, high half in rdx`.
    MultiplyWide { signed: bool },
    /// `memory, result`.
    LoadAddress(Width),
    /// `memory, result`. An integer is extended with zeros.
    Load(Width),
    /// `memory, value`.
    Store(Width),
    /// `memory, value`: stores a traced word, with the write barrier. A `fresh` value was allocated
    /// by this function, so it is not worth asking whether it is young.
    StoreWithBarrier { fresh: bool },
    /// `memory, old in rax, new, contents in rax`.
    CompareAndSwap { width: Width, barrier: bool },

    /// `left, right`.
    Compare(Width),

    /// `operand, mask`.
    Test(Width),
    /// `result`: 1 if the condition holds, and 0 if not.
    Set(Condition),
    /// `result`: -1, 0 or 1, as the flags say below, equal or above.
    SetOrder,
    /// `otherwise, chosen, result`: the second operand if the condition holds.
    Choose(Condition),
    /// Raises the static exception at this address to the caller, if the condition holds. The code
    /// of a shared one is small and not fast, as befits a failed check.
    Trap { condition: Condition, exception: u32, is_shared: bool },
    /// Notes that an exception starts here.
    Mark,

    /// `left, right, temporary`: sets the zero flag if two strings are equal.
    StringEqual,
    /// `left, right, temporary in rax, temporary in rdx`: sets the flags as an unsigned comparison
    /// does, for the order of two strings.
    StringCompare,

    /// `left, right, result`.
    Real { op: RealOp, width: Width },
    /// `operand, result`.
    SquareRoot(Width),
    /// `operand, result`.
    RealNegate(Width),
    /// `operand, result`.
    RealAbsolute(Width),
    /// `integer, result`.
    RealFromInteger { from: Width, to: Width },
    /// `real, result`.
    RealTruncate(Width),
    /// `real, result`: converts from the other width.
    RealConvert { to: Width },
    /// `left, right`: sets the flags as an unsigned comparison does, with a NaN below everything.
    RealCompare(Width),
    /// `left, right`: clears the zero flag if the two are equal.
    RealEqual(Width),

    /// An instruction of AVX2, with the operands of its form.
    Vector(Vex, Form),
    /// `four constants, result`.
    VectorConstant,
    /// `vzeroupper`. No vector is live, and it keeps the flags.
    LeaveVectors,

    /// Makes room for this many bytes, and for at least the runtime's slack. A safepoint.
    /// With no bytes it is a poll, and makes no room.
    HeapCheck { bytes: u32 },
    /// `bytes`: advances the allocation pointer.
    Advance,
    /// `arguments..., results...`.
    Call(Callee),

    /// `arguments...`, to the one successor.
    Jump,
    /// To the first successor if the condition holds, and otherwise to the second, which is the
    /// one to prefer when all else is equal.
    Branch(Condition),
    /// `index`, to the successor with that number.
    Table,
    /// `arguments...`: a call that returns to the first successor or raises to the second.
    Invoke(Callee),
    /// `arguments...`.
    TailCall(Callee),
    /// `results...`.
    Return,
    /// `exception in rax`, to the innermost handler of a caller. A new one is marked first.
    Raise { is_new: bool },
    /// Follows a call that does not return. No code.
    Halt,
}

impl Op {
    /// The registers that the operation changes, apart from its results.
    pub(crate) fn clobbers(self) -> Registers {
        match self {
            Self::Call(Callee::Runtime(entry))
                if matches!(entry.convention(), Convention::Leaf | Convention::Blocking) =>
            {
                Registers::C_CLOBBERS
            }
            // The stack pointer waits in `rbx` while the stack is aligned for C.
            Self::Call(Callee::Foreign { calls_back: false, .. }) => {
                Registers::C_CLOBBERS | Registers::of(&[RBX])
            }
            Self::Call(_) | Self::Invoke(_) => Registers::ALL,
            _ => Registers::NONE,
        }
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self, Self::Call(_) | Self::Invoke(_))
    }

    /// Whether the collector may run during the operation.
    pub(crate) fn is_safepoint(self) -> bool {
        matches!(self, Self::HeapCheck { .. }) || self.clobbers() == Registers::ALL
    }

    /// Which of the first operands the result can overwrite, at the saving of a move.
    pub(crate) fn overwritable_operands(self) -> usize {
        match self {
            Self::Real { op, .. } if !op.commutes() => 1,
            Self::Binary { op: BinaryOp::Subtract, .. }
            | Self::Copy
            | Self::Unary { .. }
            | Self::Shift { .. }
            | Self::Extend { .. }
            | Self::SquareRoot(_)
            | Self::RealNegate(_)
            | Self::RealAbsolute(_) => 1,
            Self::Binary { .. } | Self::Real { .. } | Self::Choose(_) => 2,
            _ => 0,
        }
    }

    /// Whether the operation can go if nothing reads its results.
    pub(crate) fn is_pure(self) -> bool {
        matches!(
            self,
            Self::Copy
                | Self::Binary { checked: false, .. }
                | Self::Unary { .. }
                | Self::Shift { .. }
                | Self::Extend { .. }
                | Self::MultiplyWide { .. }
                | Self::LoadAddress(_)
                | Self::Load(_)
                | Self::Set(_)
                | Self::SetOrder
                | Self::Choose(_)
        )
    }
}
