//! What a frame still needs when it goes on at some instruction.
//!
//! One walk forward finds it. Jumps go forward, and a variable keeps its slot for one stretch of the
//! code. So a read is of what the slot holds now unless the walk has already met a write to it.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::code::{Address, Code, Instruction, Operand, Slot};

#[derive(Default)]
pub(super) struct Needs {
    /// The slots that may be read before they are written.
    pub(super) slots: BTreeSet<Slot>,
    /// The positions of the captured variables that may be read.
    pub(super) captured: BTreeSet<u32>,
    /// Whether a function of the running group may be named, which takes the whole closure.
    pub(super) closure: bool,
    /// How many slots the rest of the function uses.
    pub(super) frame_size: Slot,
}

impl Needs {
    pub(super) fn at(code: &Code, start: Address) -> Self {
        let mut walk = Walk::default();
        walk.pending.insert(start);
        while let Some(address) = walk.pending.pop_first() {
            walk.pending.extend(code.handler(address));
            if walk.visit(&code.instructions[address as usize]) == Course::GoesOn {
                walk.pending.insert(address + 1);
            }
        }
        let Walk { mut needs, written, .. } = walk;
        needs.frame_size = needs.slots.iter().chain(&written).max().map_or(0, |last| last + 1);
        if needs.closure {
            needs.captured.clear();
        }
        needs
    }
}

#[derive(Default)]
struct Walk {
    needs: Needs,
    written: HashSet<Slot>,
    pending: BTreeSet<Address>,
}

#[derive(PartialEq, Eq)]
enum Course {
    GoesOn,
    Leaves,
}

impl Walk {
    fn visit(&mut self, instruction: &Instruction) -> Course {
        match *instruction {
            Instruction::Move { ref values, to } => {
                self.read(values);
                self.written.extend((to..).take(values.len()));
            }
            Instruction::Block { ref fields, to, .. } => {
                self.read(fields);
                self.written.insert(to);
            }
            Instruction::Select { block, to, .. } => {
                self.read(&[block]);
                self.written.insert(to);
            }
            Instruction::Unpack { block, to } => {
                self.read(&[block]);
                self.written.extend(to.range());
            }
            Instruction::Primitive { ref application, to } => {
                self.read(&application.operands);
                self.written.extend(to);
            }
            Instruction::Control(ref application) => self.read(&application.operands),
            Instruction::Closures { ref functions, ref captured, to } => {
                self.read(captured);
                self.written.extend((to..).take(functions.len()));
            }
            Instruction::Sibling { to, .. } => {
                self.needs.closure = true;
                self.written.insert(to);
            }
            Instruction::Call { function, ref arguments } => {
                self.read(&[function]);
                self.read(arguments);
            }
            Instruction::Receive(to) => self.written.extend(to.range()),
            Instruction::Test { ref test, otherwise } => {
                self.read(&test.operands);
                self.pending.insert(otherwise);
            }
            Instruction::Switch { scrutinee, ref cases } => {
                self.read(&[scrutinee]);
                self.pending.extend(cases.iter().map(|&(_, target)| target));
            }
            Instruction::MatchTag { exception, tag, to, otherwise } => {
                self.read(&[exception, tag]);
                self.written.insert(to);
                self.pending.insert(otherwise);
            }
            Instruction::Jump(target) => {
                self.pending.insert(target);
                return Course::Leaves;
            }
            Instruction::TailCall { function, ref arguments } => {
                self.read(&[function]);
                self.read(arguments);
                return Course::Leaves;
            }
            Instruction::Return(ref values) => {
                self.read(values);
                return Course::Leaves;
            }
            Instruction::Raise(exception) => {
                self.read(&[exception]);
                return Course::Leaves;
            }
            Instruction::Forward | Instruction::Unreachable => return Course::Leaves,
        }
        Course::GoesOn
    }

    fn read(&mut self, operands: &[Operand]) {
        for &operand in operands {
            match operand {
                Operand::Local(slot) if !self.written.contains(&slot) => {
                    self.needs.slots.insert(slot);
                }
                Operand::Captured(position) => _ = self.needs.captured.insert(position),
                Operand::Local(_) | Operand::Constant(_) => {}
            }
        }
    }
}
