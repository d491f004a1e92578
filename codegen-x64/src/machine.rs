//! The machine IR: x86-64 instructions over SSA values, in blocks with parameters.
//!
//! An instruction is an [`Op`] and a list of operands, each with a [`Role`]. The register
//! allocator reads the roles and knows little of the operations; the emitter reads the operations
//! and takes the operands' locations in order. Arithmetic has three addresses, and the emitter adds
//! a move where the result is not in the first operand's register.
//!
//! Invariants:
//!
//! - Only [`Op::Jump`] leads to a block with parameters or with several predecessors. So no edge is
//!   critical, and the moves for an edge always have a place.
//! - An instruction that reads the flags follows the one that sets them, with nothing between
//!   but extensions and other readers that keep them.
//! - An integer narrower than 64 bits has arbitrary bits above its width, except that one of 32
//!   bits has zeros there when it is passed to a block or a function, or returned.
//! - A traced value is a whole traced word, never an address derived from one.

mod graph;
mod op;
mod tidy;
mod vex;

use std::ops::Range;

pub(crate) use graph::ControlGraph;
pub(crate) use op::{
    Address, Base, BinaryOp, Callee, Condition, Op, RealOp, Rounding, ShiftOp, UnaryOp, Width,
};
pub(crate) use vex::{Form, Map, Prefix, Vex};

use flint_ir::Span;

use crate::register::{Class, Register};

/// An SSA value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Value(u32);

/// A basic block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Block(u32);

impl Value {
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Block {
    pub(crate) const ENTRY: Self = Self(0);

    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What the allocator and the collector must know about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Traced,
    Integer,
    Real,
    Vector,
}

impl Kind {
    pub(crate) const fn class(self) -> Class {
        match self {
            Self::Traced | Self::Integer => Class::General,
            Self::Real | Self::Vector => Class::Real,
        }
    }

    /// The size of a slot.
    pub(crate) const fn words(self) -> u32 {
        if let Self::Vector = self { 4 } else { 1 }
    }
}

/// What an operand stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Value(Value),
    /// An integer, the bits of a real, or the address of static data.
    Constant(i64),
    /// The address of the function with this number. It can only be moved or stored.
    Code(u32),
    /// What is at an address, whose base and index are the last operands that the instruction reads.
    Memory(Address),
}

impl From<Value> for Source {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// What an instruction asks of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Read from a register. A constant stays a constant.
    Read,
    /// As `Read`, but after the results are written, so it shares no register with them.
    ReadLate,
    /// Read from a register, a slot or memory.
    ReadAnywhere,
    /// As `ReadAnywhere`, but late.
    ReadAnywhereLate,
    /// Read from this register.
    ReadFrom(Register),
    /// Written to a register.
    Write,
    /// Written to this register.
    WriteTo(Register),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub(crate) source: Source,
    pub(crate) role: Role,
}

impl Operand {
    pub(crate) fn new(source: impl Into<Source>, role: Role) -> Self {
        Self { source: source.into(), role }
    }

    /// The value that the operand reads, if any.
    pub(crate) fn read(self) -> Option<Value> {
        match (self.source, self.role) {
            (_, Role::Write | Role::WriteTo(_)) => None,
            (Source::Value(value), _) => Some(value),
            _ => None,
        }
    }

    /// The value that the operand defines, if any.
    pub(crate) fn written(self) -> Option<Value> {
        match (self.source, self.role) {
            (Source::Value(value), Role::Write | Role::WriteTo(_)) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction {
    pub(crate) op: Op,
    /// Its place in [`Function::sites`].
    pub(crate) site: u32,
    operands: Range<u32>,
}

impl Instruction {
    /// The places of its operands in [`Function::operands`].
    pub(crate) fn operands(&self) -> Range<usize> {
        widen(&self.operands)
    }
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    parameters: Range<u32>,
    instructions: Range<u32>,
    successors: Range<u32>,
    cold: bool,
}

/// A function, which is built one block at a time.
#[derive(Debug, Default)]
pub(crate) struct Function {
    pub(crate) processor: crate::Processor,
    /// Whether its program forks.
    pub(crate) has_workers: bool,
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) operands: Vec<Operand>,
    /// The sites of its instructions. A new instruction has the last.
    pub(crate) sites: Vec<Span>,
    kinds: Vec<Kind>,
    blocks: Vec<BlockData>,
    successors: Vec<Block>,
    /// Where the block that is being built starts.
    open: u32,
}

impl Function {
    pub(crate) fn new_value(&mut self, kind: Kind) -> Value {
        self.kinds.push(kind);
        Value(self.kinds.len() as u32 - 1)
    }

    /// Declares a block. The first is the entry, which has no parameters and no predecessors.
    pub(crate) fn new_block(&mut self, parameters: impl IntoIterator<Item = Kind>) -> Block {
        let first = self.kinds.len() as u32;
        self.kinds.extend(parameters);
        let parameters = first..self.kinds.len() as u32;
        self.blocks.push(BlockData { parameters, ..BlockData::default() });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Says that a block seldom runs.
    pub(crate) fn mark_cold(&mut self, block: Block) {
        self.blocks[block.index()].cold = true;
    }

    /// Gives the instructions from here on this site, unless it is none.
    pub(crate) fn set_site(&mut self, site: Span) {
        if self.sites.last().is_none_or(|&last| last != site && site != Span::NONE) {
            self.sites.push(site);
        }
    }

    /// The site that a new instruction has.
    pub(crate) fn site(&self) -> Span {
        self.sites.last().copied().unwrap_or(Span::NONE)
    }

    /// Adds an instruction to the block that is being built.
    pub(crate) fn push(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) {
        let first = self.operands.len() as u32;
        self.operands.extend(operands);
        let site = self.sites.len().saturating_sub(1) as u32;
        self.instructions.push(Instruction {
            op,
            site,
            operands: first..self.operands.len() as u32,
        });
    }

    /// Makes the instructions since the last call, which end with a terminator, those of `block`.
    pub(crate) fn close(&mut self, block: Block, successors: &[Block]) {
        let first = self.successors.len() as u32;
        self.successors.extend(successors);
        let data = &mut self.blocks[block.index()];
        data.successors = first..self.successors.len() as u32;
        data.instructions = self.open..self.instructions.len() as u32;
        self.open = data.instructions.end;
    }

    pub(crate) fn value_count(&self) -> usize {
        self.kinds.len()
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn kind(&self, value: Value) -> Kind {
        self.kinds[value.index()]
    }

    pub(crate) fn class(&self, value: Value) -> Class {
        self.kind(value).class()
    }

    pub(crate) fn parameters(&self, block: Block) -> impl Iterator<Item = Value> + use<> {
        self.blocks[block.index()].parameters.clone().map(Value)
    }

    /// The places of a block's instructions in [`Self::instructions`].
    pub(crate) fn body(&self, block: Block) -> Range<usize> {
        widen(&self.blocks[block.index()].instructions)
    }

    pub(crate) fn terminator(&self, block: Block) -> &Instruction {
        &self.instructions[self.body(block).end - 1]
    }

    pub(crate) fn successors(&self, block: Block) -> &[Block] {
        &self.successors[widen(&self.blocks[block.index()].successors)]
    }

    pub(crate) fn operands_of(&self, instruction: &Instruction) -> &[Operand] {
        &self.operands[instruction.operands()]
    }
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
