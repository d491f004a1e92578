//! What is easier once a function is whole: removing dead instructions, and folding loads.
//!
//! ```text
//! before                          after
//! v = load [a + 8 * i + 8]        s = add t, [a + 8 * i + 8]
//! s = add t, v
//! ```
//!
//! A load moves into its only user if that follows closely in the same block, with no store or call
//! between. It may move past a trap, since it has no effect.

use super::{BinaryOp, Block, Form, Function, Instruction, Op, Operand, Role, Source, Vex};

/// How many instructions a load may pass. Its base and index stay in registers meanwhile.
const FOLDING_WINDOW: usize = 12;

const BLANK: Instruction = Instruction { op: Op::Receive, site: 0, operands: 0..0 };

impl Function {
    pub(crate) fn tidy(&mut self) {
        let mut reads = vec![0; self.value_count()];
        for value in self.operands.iter().filter_map(|operand| operand.read()) {
            reads[value.index()] += 1;
        }
        self.remove_dead_instructions(&mut reads);
        self.fold_loads(&reads);
    }

    /// Selection leaves pure instructions behind when it folds them into their users.
    fn remove_dead_instructions(&mut self, reads: &mut [u32]) {
        for instruction in self.instructions.iter_mut().rev() {
            let operands = &self.operands[instruction.operands()];
            let mut results = operands.iter().filter_map(|operand| operand.written());
            if instruction.op.is_pure() && results.all(|value| reads[value.index()] == 0) {
                for value in operands.iter().filter_map(|operand| operand.read()) {
                    reads[value.index()] -= 1;
                }
                *instruction = BLANK;
            }
        }
    }

    fn fold_loads(&mut self, reads: &[u32]) {
        // The instruction that loads each value that is read once.
        let mut loads = vec![None; self.value_count()];
        for block in (0..self.block_count() as u32).map(Block) {
            let mut earliest = self.body(block).start;
            for index in self.body(block) {
                let instruction = &self.instructions[index];
                let operands = self.operands_of(instruction);
                match instruction.op {
                    op if let Some(bits) = loaded_bits(op) => {
                        let result = operands.last().and_then(|result| result.written());
                        if let Some(result) = result.filter(|result| reads[result.index()] == 1) {
                            loads[result.index()] = Some((index as u32, bits));
                        }
                    }
                    Op::Store(_)
                    | Op::StoreWithBarrier { .. }
                    | Op::CompareAndSwap { .. }
                    | Op::Vector(_, Form::Store)
                    | Op::Call(_)
                    | Op::HeapCheck { .. } => earliest = index,
                    op => {
                        let Some((bits, places)) = memory_operands(op, operands) else { continue };
                        let window = earliest.max(index.saturating_sub(FOLDING_WINDOW))..index;
                        let foldable = places.iter().find_map(|&place| {
                            let (load, loaded) = loads[operands[place].read()?.index()]?;
                            (loaded >= bits && window.contains(&(load as usize)))
                                .then_some((load, place))
                        });
                        if let Some((load, place)) = foldable {
                            self.fold(load as usize, index, place);
                        }
                    }
                }
            }
        }
    }

    /// Replaces an operand of the instruction `user` with the memory that `load` reads.
    fn fold(&mut self, load: usize, user: usize, place: usize) {
        let load = std::mem::replace(&mut self.instructions[load], BLANK).operands();
        let old = self.instructions[user].operands();
        let results = old.end - usize::from(self.operands[old.end - 1].written().is_some());
        let first = self.operands.len();
        self.operands.extend_from_within(old.start..results);
        self.operands[first + place].source = self.operands[load.start].source;

        let is_late = self.operands[first + place].role == Role::ReadAnywhereLate;
        let role = if is_late { Role::ReadLate } else { Role::Read };
        for part in load.start + 1..load.end - 1 {
            self.operands.push(Operand { role, ..self.operands[part] });
        }
        self.operands.extend_from_within(results..old.end);
        // Where memory can be either operand of two, the emitter expects it second.
        if place == 0 && matches!(self.instructions[user].op, Op::Binary { .. } | Op::Real { .. }) {
            self.operands.swap(first, first + 1);
        }
        self.instructions[user].operands = first as u32..self.operands.len() as u32;
    }
}

fn loaded_bits(op: Op) -> Option<u32> {
    match op {
        Op::Load(width) => Some(width.bits()),
        Op::Vector(vex, Form::Unary) if vex.long(false) == Vex::LOAD => {
            Some(128 << u32::from(vex.long))
        }
        _ => None,
    }
}

/// How many bits of its operands an instruction reads, and which of them may be memory, best first.
fn memory_operands(op: Op, operands: &[Operand]) -> Option<(u32, &'static [usize])> {
    let has_constant = || matches!(operands[1].source, Source::Constant(_));
    let (width, places): (_, &[usize]) = match op {
        // None reads more than the vector that it is given, and a spill slot may stand for that.
        Op::Vector(_, Form::Binary) => return Some((128, &[1])),
        Op::Vector(_, Form::Unary) if operands[0].role == Role::ReadAnywhere => {
            return Some((128, &[0]));
        }
        Op::Real { op, width } if !op.commutes() => (width, &[1]),
        Op::Binary { op: BinaryOp::Subtract, width, .. } | Op::RealCompare(width) => (width, &[1]),
        Op::Binary { .. } | Op::Real { .. } if has_constant() => return None,
        Op::Binary { width, .. } | Op::Real { width, .. } | Op::Compare(width) => (width, &[1, 0]),
        Op::Test(width) if has_constant() => (width, &[0]),
        Op::Extend { from, .. } | Op::RealFromInteger { from, .. } => (from, &[0]),
        _ => return None,
    };
    Some((width.bits(), places))
}
