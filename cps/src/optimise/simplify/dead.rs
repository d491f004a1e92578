//! The backward step: statements and parameters that nothing needs.
//!
//! Everything is dead until an effect or a transfer needs it, so a counter that only feeds itself
//! round a loop goes too.

use std::mem::replace;

use crate::{ContinuationId, Function, Predecessors, Table, Transfer, Value, Variable};

#[derive(Clone, Copy)]
enum Binder {
    /// The function or a call, which passes it whether it is needed or not.
    Fixed,
    Statement(ContinuationId, u32),
    Parameter(ContinuationId, u32),
}

pub(crate) fn sweep(function: &mut Function) {
    let predecessors = Predecessors::new(function);
    let needed = mark(function, &predecessors);
    let is_needed = |variable: Variable| needed[variable];
    for label in function.labels() {
        function[label].statements.retain(|statement| {
            statement.result.is_some_and(is_needed) || !statement.operation.effects().is_droppable()
        });
        if function[label].parameters.iter().copied().all(is_needed)
            || !predecessors.are_jumps(function, label)
        {
            continue;
        }
        let parameters = function[label].parameters.clone();
        function[label].parameters.retain(|parameter| is_needed(*parameter));
        for source in predecessors.of(label) {
            let mut parameters = parameters.iter().copied();
            function[source].arguments_mut().retain(|_| parameters.next().is_some_and(is_needed));
        }
    }
}

fn mark(function: &Function, predecessors: &Predecessors) -> Table<Variable, bool> {
    let mut binders = Table::new(&function.variables, Binder::Fixed);
    let mut needs = Needs { needed: Table::new(&function.variables, false), pending: Vec::new() };
    for (label, continuation) in function.continuations.iter() {
        if !continuation.parameters.is_empty() && predecessors.are_jumps(function, label) {
            for (&parameter, index) in continuation.parameters.iter().zip(0..) {
                binders[parameter] = Binder::Parameter(label, index);
            }
        }
        for (statement, index) in continuation.statements.iter().zip(0..) {
            match statement.result {
                Some(result) if statement.operation.effects().is_droppable() => {
                    binders[result] = Binder::Statement(label, index);
                }
                _ => statement.operation.for_each_operand(|value| needs.add(value)),
            }
        }
        if !matches!(continuation.transfer, Transfer::Jump { .. }) {
            continuation.transfer.for_each_operand(|value| needs.add(value));
        }
    }
    while let Some(variable) = needs.pending.pop() {
        match binders[variable] {
            Binder::Fixed => {}
            Binder::Statement(label, index) => {
                let operation = &function[label].statements[index as usize].operation;
                operation.for_each_operand(|value| needs.add(value));
            }
            Binder::Parameter(label, index) => {
                for source in predecessors.of(label) {
                    needs.add(function[source].arguments()[index as usize]);
                }
            }
        }
    }
    needs.needed
}

struct Needs {
    needed: Table<Variable, bool>,
    pending: Vec<Variable>,
}

impl Needs {
    fn add(&mut self, value: Value) {
        if let Value::Variable(variable) = value
            && !replace(&mut self.needed[variable], true)
        {
            self.pending.push(variable);
        }
    }
}
