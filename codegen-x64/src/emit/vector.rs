//! Emits vector instructions, and the moves of vectors.

use super::Emitter;
use crate::Processor;
use crate::allocate::Location;
use crate::assembler::Place;
use crate::machine::{Block, ControlGraph, Form, Function, Op, Vex};

/// For each block, whether its instructions on reals start out in the VEX encoding. They must where
/// vectors are in use, as spills and moves may be too.
pub(super) fn encodings(function: &Function, graph: &ControlGraph) -> Vec<bool> {
    let mut at_start = vec![false; function.block_count()];
    let mut at_end = at_start.clone();
    at_start[Block::ENTRY.index()] = function.processor == Processor::V3;
    for &block in &graph.order {
        let body = function.instructions[function.body(block)].iter();
        if block != Block::ENTRY {
            let sources = graph.predecessors(block).iter();
            let mut earlier = sources.clone().filter(|&&it| !graph.is_back_edge(it, block));
            // Vectors are still in use when a loop comes round, though none may be when it starts.
            let mut certain =
                body.clone().take_while(|it| !matches!(it.op, Op::Trap { .. } | Op::Call(_)));
            let heads_vector_loop = earlier.clone().count() < sources.len()
                && certain.any(|it| uses_vex_after(function, it.op, false));
            at_start[block.index()] = heads_vector_loop || earlier.all(|it| at_end[it.index()]);
        }
        at_end[block.index()] = body
            .fold(at_start[block.index()], |before, it| uses_vex_after(function, it.op, before));
    }
    at_start
}

pub(super) fn uses_vex_after(function: &Function, op: Op, before: bool) -> bool {
    match op {
        Op::Vector(..) | Op::VectorConstant => true,
        Op::LeaveVectors => function.processor == Processor::V3,
        _ => before,
    }
}

impl Emitter<'_> {
    pub(super) fn vector(&mut self, vex: Vex, form: Form, operands: &[Location]) {
        let register = |place: usize| operands[place].register();
        let (vex, field, extra, place) = match form {
            Form::Unary => (vex, register(operands.len() - 1).number(), None, 0),
            Form::Binary => (vex, register(operands.len() - 1).number(), Some(register(0)), 1),
            Form::Blend => {
                (vex.with(register(2).number() << 4), register(3).number(), Some(register(0)), 1)
            }
            Form::Shift(extension) => (vex, extension, Some(register(1)), 0),
            Form::Extract => (vex, register(0).number(), None, 1),
            Form::Store => (vex, register(1).number(), None, 0),
        };
        let place = self.place(operands[place]);
        self.assembler.vex(vex, field, extra, place);
    }

    /// Loads four words, which are put side by side after the function's code.
    pub(super) fn vector_constant(&mut self, operands: &[Location]) {
        let first = self.constants.len();
        for word in operands {
            if let &Location::Constant(bits) = word {
                self.constants.push((self.assembler.new_label(), bits));
            }
        }
        let (result, table) = (operands[4].register(), Place::Label(self.constants[first].0));
        self.assembler.vex(Vex::LOAD.long(true), result.number(), None, table);
    }

    /// One of the two is a register.
    pub(super) fn copy_vector(&mut self, to: Location, from: Location) {
        match to {
            Location::Register(_) => self.vector(Vex::LOAD.long(true), Form::Unary, &[from, to]),
            _ => self.vector(Vex::STORE.long(true), Form::Store, &[to, from]),
        }
    }
}
