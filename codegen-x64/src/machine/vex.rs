//! Instructions in the VEX encoding, which has three addresses and 256-bit registers.

/// An instruction, apart from its operands. The names are those of Intel's manual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Vex {
    pub(crate) prefix: Prefix,
    pub(crate) map: Map,
    pub(crate) opcode: u8,
    /// `VEX.W`.
    pub(crate) wide: bool,
    /// `VEX.L`: it works on 256 bits.
    pub(crate) long: bool,
    pub(crate) immediate: Option<u8>,
}

/// The prefix that it stands for, numbered as `VEX.pp` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    None,
    P66,
    Pf3,
    Pf2,
}

/// The bytes that it stands for before the opcode, numbered as `VEX.mmmmm` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Map {
    M0f = 1,
    M0f38,
    M0f3a,
}

/// The operands of a vector instruction, and the fields that they go into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `operand, result`.
    Unary,
    /// `left in a register, right, result`.
    Binary,
    /// `otherwise in a register, chosen, mask in a register, result`.
    Blend,
    /// `operand in a register, result`, with these further bits of the opcode.
    Shift(u8),
    /// `operand in a register, result`, where it is the result that ModRM could put in memory.
    Extract,
    /// `memory, value in a register`.
    Store,
}

impl Vex {
    pub(crate) const fn new(prefix: Prefix, map: Map, opcode: u8) -> Self {
        Self { prefix, map, opcode, wide: false, long: false, immediate: None }
    }

    /// An instruction of SSE2 on one real.
    pub(crate) const fn scalar(width: super::Width, opcode: u8) -> Self {
        Self::new(
            if let super::Width::W64 = width { Prefix::Pf2 } else { Prefix::Pf3 },
            Map::M0f,
            opcode,
        )
    }

    /// An instruction of SSE on singles.
    pub(crate) const fn single(opcode: u8) -> Self {
        Self::new(Prefix::None, Map::M0f, opcode)
    }

    /// An instruction of SSE2 on integers or doubles.
    pub(crate) const fn packed(opcode: u8) -> Self {
        Self::new(Prefix::P66, Map::M0f, opcode)
    }

    /// One that came later.
    pub(crate) const fn extended(opcode: u8) -> Self {
        Self::new(Prefix::P66, Map::M0f38, opcode)
    }

    /// One that came later, and has an immediate.
    pub(crate) const fn controlled(opcode: u8, immediate: u8) -> Self {
        Self::new(Prefix::P66, Map::M0f3a, opcode).with(immediate)
    }

    pub(crate) const fn with(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    pub(crate) const fn wide(self, wide: bool) -> Self {
        Self { wide, ..self }
    }

    pub(crate) const fn long(self, long: bool) -> Self {
        Self { long, ..self }
    }

    /// `vmovups`, into a register.
    pub(crate) const LOAD: Self = Self::single(0x10);
    /// `vmovups`, out of one.
    pub(crate) const STORE: Self = Self::single(0x11);
}
