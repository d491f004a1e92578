//! The rest of the computation: the running frame and its callers.
//!
//! The newest frames lie end to end in one vector. A capture turns them into immutable blocks, which
//! continuations share, and a frame is copied back when control returns to it. So a capture costs
//! only the frames that have run since the last one.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::evaluate::value::{Block, Fields, Species, Value};
use crate::interpreter::code::{Address, Code, Operand, Slot};
use crate::interpreter::liveness::Needs;

/// The most slots and frames that the stack may hold between them: about 2 GiB.
const LIMIT: usize = 1 << 27;

pub(super) struct Stack<'a> {
    code: &'a Code,
    /// The next instruction of the running function.
    pub(super) next: Address,
    slots: Vec<Value>,
    /// Where the running function's frame starts.
    base: usize,
    captured: Rc<Block>,
    callers: Vec<Caller>,
    /// What lies below `callers`: a frame, `Unit` for the end of the program, or `Unwritten` if the
    /// rest has been abandoned.
    below: Value,
    needs: HashMap<Address, Needs>,
}

struct Caller {
    resume: Address,
    base: u32,
    captured: Rc<Block>,
}

/// Whether a call replaces the running frame.
#[derive(Clone, Copy)]
pub(super) enum Position {
    Tail,
    Inner,
}

pub(super) struct Exhausted;

/// Why there is no caller.
pub(super) enum Bottom {
    Program,
    Abandoned,
}

/// Operands, calls and returns.
impl<'a> Stack<'a> {
    /// A stack that is about to run the main body.
    pub(super) fn new(code: &'a Code) -> Self {
        let main = code.functions[0];
        Self {
            code,
            next: main.address,
            slots: vec![Value::Unwritten; main.slots as usize],
            base: 0,
            captured: Block::record(Fields::new()),
            callers: Vec::new(),
            below: Value::Unit,
            needs: HashMap::new(),
        }
    }

    #[inline]
    pub(super) fn get(&self, operand: Operand) -> &Value {
        match operand {
            Operand::Local(slot) => &self.slots[self.base + slot as usize],
            Operand::Captured(position) => &self.captured.fields[position as usize],
            Operand::Constant(position) => &self.code.constants[position as usize],
        }
    }

    #[inline]
    pub(super) fn set(&mut self, slot: Slot, value: Value) {
        self.slots[self.base + slot as usize] = value;
    }

    pub(super) fn copies(&self, operands: &[Operand]) -> impl Iterator<Item = Value> {
        operands.iter().map(|&operand| self.get(operand).clone())
    }

    /// A function of the group that is running.
    pub(super) fn sibling(&self, function: u32) -> Value {
        Value::Closure(function, Rc::clone(&self.captured))
    }

    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        function: Value,
        arguments: &mut Vec<Value>,
        position: Position,
    ) -> Result<(), Exhausted> {
        let Value::Closure(function, captured) = function else {
            panic!("a well-typed program calls only functions");
        };
        let entry = self.code.functions[function as usize];
        let captured = std::mem::replace(&mut self.captured, captured);
        match position {
            // Under `ulimit -v`, memory can run out before the limit.
            Position::Inner
                if self.slots.len() + self.callers.len() > LIMIT
                    || self.slots.try_reserve(entry.slots as usize).is_err()
                    || self.callers.try_reserve(1).is_err() =>
            {
                return Err(Exhausted);
            }
            Position::Inner => {
                let base = std::mem::replace(&mut self.base, self.slots.len()) as u32;
                self.callers.push(Caller { resume: self.next, base, captured });
            }
            Position::Tail => self.slots.truncate(self.base),
        }
        self.slots.append(arguments);
        self.slots.resize_with(self.base + entry.slots as usize, Value::default);
        self.next = entry.address;
        Ok(())
    }

    /// Goes on in the caller.
    #[inline]
    pub(super) fn leave(&mut self) -> Result<(), Bottom> {
        match (self.callers.pop(), &self.below) {
            (Some(Caller { resume, base, captured }), _) => {
                self.slots.truncate(self.base);
                (self.next, self.base, self.captured) = (resume, base as usize, captured);
            }
            (None, Value::Block(frame)) => self.resume(&Rc::clone(frame)),
            (None, Value::Unit) => return Err(Bottom::Program),
            (None, _) => return Err(Bottom::Abandoned),
        }
        Ok(())
    }

    /// Goes on in the innermost handler, and adds the calls on the way to `left`.
    pub(super) fn unwind(&mut self, left: &mut Vec<Address>) -> Result<(), Bottom> {
        let mut raiser = self.next - 1;
        loop {
            if let Some(handler) = self.code.handler(raiser) {
                self.next = handler;
                return Ok(());
            }
            self.leave()?;
            raiser = self.next;
            left.push(raiser - 1);
        }
    }
}

/// Continuations.
impl Stack<'_> {
    /// The rest of the computation, from the next instruction on.
    pub(super) fn capture(&mut self) -> Rc<Block> {
        for Caller { resume, base, captured } in std::mem::take(&mut self.callers) {
            self.below = Value::Block(self.freeze(resume, base as usize, captured));
        }
        let frame = self.freeze(self.next, self.base, Rc::clone(&self.captured));
        self.resume(&frame);
        frame
    }

    fn freeze(&mut self, resume: Address, base: usize, captured: Rc<Block>) -> Rc<Block> {
        let needs = self.needs.entry(resume).or_insert_with(|| Needs::at(self.code, resume));
        let mut fields = Fields::new();
        fields.push(std::mem::take(&mut self.below));
        fields.extend(needs.slots.iter().map(|&slot| self.slots[base + slot as usize].clone()));
        fields.extend(needs.captured.iter().map(|&at| captured.fields[at as usize].clone()));
        fields.extend(needs.closure.then_some(Value::Block(captured)));
        Rc::new(Block { species: Species::Frame(resume), fields })
    }

    /// Replaces the whole stack by a frame that `capture` made.
    pub(super) fn resume(&mut self, frame: &Block) {
        let (Species::Frame(resume), [below, saved @ ..]) = (frame.species, &frame.fields[..])
        else {
            panic!("only a frame is resumed");
        };
        let needs = &self.needs[&resume];
        let (locals, captured) = saved.split_at(needs.slots.len());
        self.callers.clear();
        self.slots.clear();
        self.slots.resize_with(needs.frame_size as usize, Value::default);
        for (&slot, value) in needs.slots.iter().zip(locals) {
            self.slots[slot as usize] = value.clone();
        }
        self.captured = match captured {
            [Value::Block(closure)] if needs.closure => Rc::clone(closure),
            _ => {
                let mut fields = Fields::new();
                for (&position, value) in needs.captured.iter().zip(captured) {
                    fields.resize_with(position as usize, Value::default);
                    fields.push(value.clone());
                }
                Block::record(fields)
            }
        };
        (self.next, self.base, self.below) = (resume, 0, below.clone());
    }

    /// Forgets the callers of the running function.
    pub(super) fn abandon(&mut self) {
        self.slots.drain(..self.base);
        self.callers.clear();
        (self.base, self.below) = (0, Value::Unwritten);
    }
}
