//! The register that each value would like, so that it need not be moved later.

use super::liveness::{DEAD, Liveness};
use crate::machine::{ControlGraph, Function, Op, Role, Value};
use crate::register::Register;

/// How far to follow a chain of wishes. It bounds the work, and cuts the cycles that loops make.
const CHAIN_LIMIT: usize = 8;

#[derive(Clone, Copy)]
enum Hint {
    None,
    Register(Register),
    /// The value becomes this one, as a jump's argument or as an operand that is overwritten.
    Like(Value),
}

pub(super) struct Hints(Vec<Hint>);

impl Hints {
    /// Each value takes the wish of its earliest use that has one, hot uses before cold ones.
    pub(super) fn new(function: &Function, graph: &ControlGraph, liveness: &Liveness) -> Self {
        let mut hints = vec![Hint::None; function.value_count()];
        for &block in graph.order.iter().rev() {
            let mut wish = |value: Option<Value>, hint| {
                if let Some(entry) = value.map(|value| &mut hints[value.index()])
                    && (matches!(entry, Hint::None) || !graph.is_cold(block))
                {
                    *entry = hint;
                }
            };
            for instruction in function.instructions[function.body(block)].iter().rev() {
                let operands = function.operands_of(instruction);
                if instruction.op == Op::Jump {
                    let parameters = function.parameters(function.successors(block)[0]);
                    for (argument, parameter) in operands.iter().zip(parameters) {
                        wish(argument.read(), Hint::Like(parameter));
                    }
                }
                for operand in operands {
                    if let Role::ReadFrom(register) = operand.role {
                        wish(operand.read(), Hint::Register(register));
                    }
                }
                let next_uses = &liveness.next_use[instruction.operands()];
                let overwritten = (0..instruction.op.overwritable_operands())
                    .find_map(|place| operands[place].read().filter(|_| next_uses[place] == DEAD));
                if let Some(result) = operands.last().and_then(|operand| operand.written()) {
                    wish(overwritten, Hint::Like(result));
                }
            }
        }
        Self(hints)
    }

    /// The register that `value` would like. It may be of the wrong class.
    pub(super) fn get(&self, mut value: Value) -> Option<Register> {
        for _ in 0..CHAIN_LIMIT {
            match self.0[value.index()] {
                Hint::None => break,
                Hint::Register(register) => return Some(register),
                Hint::Like(next) => value = next,
            }
        }
        None
    }

    /// Notes where `value` went. If it is to become a value that has no wish, that one now has,
    /// which draws the other arguments of a parameter to the same register.
    pub(super) fn placed(&mut self, value: Value, register: Register) {
        if let Hint::Like(next) = self.0[value.index()]
            && matches!(self.0[next.index()], Hint::None)
        {
            self.0[next.index()] = Hint::Register(register);
        }
    }

    /// Records that a back edge will want `value` in `register`.
    pub(super) fn pin(&mut self, value: Value, register: Register) {
        self.0[value.index()] = Hint::Register(register);
    }
}
