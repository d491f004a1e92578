//! The registers, sets of them, and the roles that the calling convention gives them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use flint_abi::{REAL_REGISTERS, WORD_REGISTERS};

/// A general register (0 to 15, as instructions encode them) or an SSE register (16 to 31).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(u8);

pub(crate) const RAX: Register = Register(0);
pub(crate) const RCX: Register = Register(1);
pub(crate) const RDX: Register = Register(2);
pub(crate) const RBX: Register = Register(3);
pub(crate) const RSP: Register = Register(4);
pub(crate) const RBP: Register = Register(5);
pub(crate) const RSI: Register = Register(6);
pub(crate) const RDI: Register = Register(7);
pub(crate) const R8: Register = Register(8);
pub(crate) const R9: Register = Register(9);
pub(crate) const R10: Register = Register(10);
pub(crate) const R12: Register = Register(12);
pub(crate) const R13: Register = Register(13);
pub(crate) const R14: Register = Register(14);

/// Holds nothing between two machine IR instructions, so the expansion of any one may use it.
pub(crate) const SCRATCH: Register = Register(11);
/// The same, among the SSE registers.
pub(crate) const REAL_SCRATCH: Register = Register::real(15);
/// The first free byte of the nursery.
pub(crate) const ALLOCATION_POINTER: Register = Register(15);

/// Where SML functions take their words and integers, and where they return them. Using one list
/// for both lets a result become the next call's argument without a move.
pub(crate) const ARGUMENTS: [Register; WORD_REGISTERS] =
    [RAX, RBX, RDI, RSI, RDX, RCX, R8, R9, R10, R12, R13, R14];
/// Where SML functions take their closure.
pub(crate) const CLOSURE: Register = RBP;
/// How many reals SML functions pass in registers, from `xmm0` up.
pub(crate) const REAL_ARGUMENTS: u8 = REAL_REGISTERS as u8;

/// Where C functions take their integers and pointers.
pub(crate) const C_ARGUMENTS: [Register; 6] = [RDI, RSI, RDX, RCX, R8, R9];
/// Where a call through a pointer has the address of the C function.
pub(crate) const C_FUNCTION: Register = R10;
/// How many reals C functions take in registers, from `xmm0` up.
pub(crate) const C_REAL_ARGUMENTS: u8 = 8;

/// The two register files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    General,
    Real,
}

impl Class {
    pub(crate) const ALL: [Self; 2] = [Self::General, Self::Real];

    pub(crate) const fn other(self) -> Self {
        if let Self::General = self { Self::Real } else { Self::General }
    }

    pub(crate) const fn scratch(self) -> Register {
        if let Self::General = self { SCRATCH } else { REAL_SCRATCH }
    }

    /// The registers of this class that can hold values.
    pub(crate) const fn registers(self) -> Registers {
        match self {
            Self::General => Registers(0xffff).without(&[RSP, SCRATCH, ALLOCATION_POINTER]),
            Self::Real => Registers(0xffff << 16).without(&[REAL_SCRATCH]),
        }
    }
}

impl Register {
    pub(crate) const COUNT: usize = 32;

    /// The register `xmm<number>`.
    pub(crate) const fn real(number: u8) -> Self {
        Self(16 + number)
    }

    /// Its number in an instruction.
    pub(crate) const fn number(self) -> u8 {
        self.0 & 15
    }

    /// Its place in a table of all registers.
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) const fn class(self) -> Class {
        if self.0 < 16 { Class::General } else { Class::Real }
    }
}

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Registers(u32);

impl Registers {
    pub(crate) const NONE: Self = Self(0);
    /// Every register that can hold a value.
    pub(crate) const ALL: Self = Self(Class::General.registers().0 | Class::Real.registers().0);
    /// Those that a C function may change.
    pub(crate) const C_CLOBBERS: Self = Self::ALL.without(&[RBX, RBP, R12, R13, R14]);

    pub(crate) const fn of(registers: &[Register]) -> Self {
        Self(!Self(!0).without(registers).0)
    }

    const fn without(mut self, mut registers: &[Register]) -> Self {
        while let [first, rest @ ..] = registers {
            self.remove(*first);
            registers = rest;
        }
        self
    }

    pub(crate) const fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub(crate) const fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub(crate) const fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub(crate) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The general registers among these, as a stack map names them.
    pub(crate) const fn general_bits(self) -> u16 {
        self.0 as u16
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Register> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| Register(bits.trailing_zeros() as u8));
            bits &= bits.wrapping_sub(1);
            lowest
        })
    }
}

impl BitOr for Registers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Registers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Registers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Registers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
