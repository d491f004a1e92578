//! A record of one run, by which the reducer chooses its edits.

use flint_abi::POINTER_TAG_BITS;
use flint_ir::CapturingHost;
use flint_ir::world::World;
use hashbrown::HashMap;

use super::Machine;
use super::frames::Point;
use super::word::Word;
use crate::{
    Call, Callee, ContinuationId, Function, FunctionId, Program, Table, Value, Variable, id,
    position,
};

/// A longer run is recorded only so far.
const FUEL: u64 = 1 << 24;

pub(crate) struct Trace {
    has_run: Table<FunctionId, Table<ContinuationId, bool>>,
    values: Table<FunctionId, Vec<Word>>,
    callees: HashMap<(FunctionId, ContinuationId), FunctionId>,
    statics: usize,
}

impl Trace {
    /// Runs a well-formed program with no input.
    pub fn of(program: &Program) -> Self {
        let functions = || program.functions.values();
        let mut trace = Self {
            has_run: functions().map(|it| Table::new(&it.continuations, false)).collect(),
            values: functions().map(|it| vec![Word::Unwritten; it.variables.len()]).collect(),
            callees: HashMap::new(),
            statics: program.statics.len(),
        };
        let mut host = CapturingHost::default();
        super::run(program, &mut World::new(&mut host, FUEL), Some(&mut trace));
        trace
    }

    pub fn has_run(&self, function: FunctionId, label: ContinuationId) -> bool {
        self.has_run[function][label]
    }

    /// The last value of a variable, if a constant can stand for that.
    pub fn value(&self, function: FunctionId, variable: Variable) -> Option<Value> {
        Some(match self.values[function][position(variable)] {
            Word::Int(width, bits) => Value::Int(width, bits),
            Word::Real(width, bits) => Value::Real(width, bits),
            Word::Immediate(bits) => Value::Immediate(bits),
            Word::Pointer(object, offset)
                if (object.0 as usize) < self.statics && offset <= POINTER_TAG_BITS as i32 =>
            {
                Value::Static { object: id(object.0 as usize), pointer_tag: offset as u8 / 2 }
            }
            _ => return None,
        })
    }

    /// The last function that the unknown call at the end of a continuation reached.
    pub fn callee(&self, function: FunctionId, label: ContinuationId) -> Option<FunctionId> {
        self.callees.get(&(function, label)).copied()
    }

    /// Notes what the last step has bound, and what the next one calls.
    pub(super) fn observe(&mut self, machine: &Machine<'_, '_>) {
        let (Point { function, label, index }, code) = (machine.point, machine.function);
        let mut note = |variable: Variable| {
            // The interpreter adds variables for what a function only hands on.
            if let Some(value) = self.values[function].get_mut(position(variable)) {
                *value = machine.word(variable.into());
            }
        };
        match index.checked_sub(1) {
            Some(last) => code[label].statements[last as usize].result.into_iter().for_each(note),
            None => {
                let free = code.free.iter().take_while(|_| label == Function::ENTRY);
                free.for_each(|free| note(free.local));
                code[label].parameters.iter().copied().for_each(note);
                self.has_run[function][label] = true;
            }
        }
        if index as usize == code[label].statements.len()
            && let Some(&Call { callee: Callee::Unknown, closure: Some(closure), .. }) =
                code[label].transfer.call()
            && let Ok(callee) = machine.heap.code(machine.word(closure))
        {
            self.callees.insert((function, label), callee);
        }
    }
}
