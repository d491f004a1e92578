//! Where vectors may be: in no object, and nowhere that the runtime or another function could
//! meet one.

use hashbrown::HashSet;

use super::Place;
use crate::{Function, Liveness, Operation, Predecessors, Representation, Transfer, Value};

pub(super) fn check(
    function: &Function,
    predecessors: &Predecessors,
) -> Result<(), (Place, &'static str)> {
    let crosses = function.results.iter().any(|it| matches!(it, Representation::Vector(_)));
    let mut received = function.parameters().iter().chain(function.free.iter().map(|it| &it.local));
    if crosses || received.any(|&it| function.is_vector(it.into())) {
        return Err((Place::head(Function::ENTRY), "a function takes or returns a vector"));
    }
    let Some(liveness) = Liveness::of_vectors(function, predecessors) else { return Ok(()) };
    for (label, continuation) in function.continuations.iter() {
        let (mut live, transfer) = (HashSet::new(), &continuation.transfer);
        let vector = |value: Value| value.variable().filter(|_| function.is_vector(value));
        transfer
            .for_each_successor(|target| live.extend(liveness.on_entry(target).iter().copied()));
        transfer.for_each_operand(|value| live.extend(vector(value)));
        if let Transfer::Call { next, .. } = *transfer {
            live.extend(function[next].parameters.iter().filter_map(|&it| vector(it.into())));
        }
        let fault =
            |line| Err((Place { label, line }, "a vector is live at a call or an allocation"));
        if transfer.call().is_some() && !live.is_empty() {
            return fault(continuation.statements.len() + 1);
        }
        for (index, statement) in continuation.statements.iter().enumerate().rev() {
            let gives_vector = statement.result.is_some_and(|it| function.is_vector(it.into()));
            statement.result.into_iter().for_each(|result| _ = live.remove(&result));
            statement.operation.for_each_operand(|value| live.extend(vector(value)));
            if !is_inline(&statement.operation) && (gives_vector || !live.is_empty()) {
                return fault(index + 1);
            }
        }
    }
    Ok(())
}

/// Whether it needs neither the heap nor the runtime.
fn is_inline(operation: &Operation) -> bool {
    match operation {
        Operation::Vector { .. } | Operation::Load { .. } | Operation::Cast(_) => true,
        Operation::Store { barrier, .. } => !barrier,
        Operation::Primitive { primitive, .. } => Operation::is_arithmetic(*primitive),
        _ => false,
    }
}
