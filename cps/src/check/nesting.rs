//! The rules on how functions relate to each other: definitions, free variables and chunks.

use super::Fault;
use crate::graph::Lists;
use crate::{Callee, ContinuationId, Function, FunctionId, Operation, Program, id, position};

pub(super) fn check(program: &Program) -> Result<(), Fault> {
    let mut definitions = vec![None; program.functions.len()];
    let mut is_called = vec![false; program.functions.len()];
    is_called[position(program.main)] = true;
    for (owner, function) in program.functions.iter() {
        for (label, continuation) in function.continuations.iter() {
            let require =
                |holds, fault| if holds { Ok(()) } else { Err(Fault::InCode(owner, label, fault)) };
            for statement in &continuation.statements {
                if let Operation::Closure(defined) = statement.operation {
                    let is_new = definitions[position(defined)].replace((owner, label)).is_none();
                    require(is_new && defined != program.main, "a function is defined twice")?;
                    require(
                        program[defined].closure.is_none(),
                        "a nested function reads a closure",
                    )?;
                }
            }
            if let Some(Callee::Known(callee)) =
                continuation.transfer.call().map(|call| call.callee)
                && program[callee].top_level
            {
                let is_first = !std::mem::replace(&mut is_called[position(callee)], true);
                require(
                    is_first && function.top_level,
                    "a chunk is called twice, or not by a chunk",
                )?;
            }
        }
    }
    check_owners(program, &definitions)
}

/// Walks down the tree of definitions, to see that each free variable's owner lies around it.
fn check_owners(
    program: &Program,
    definitions: &[Option<(FunctionId, ContinuationId)>],
) -> Result<(), Fault> {
    let functions = || (0..definitions.len()).map(id::<Function>);
    let with_parent = |child| Some((position(definitions[position(child)]?.0) as u32, child));
    let children =
        Lists::group(definitions.len(), &functions().filter_map(with_parent).collect::<Vec<_>>());
    let (mut is_open, mut is_seen) =
        (vec![false; definitions.len()], vec![false; definitions.len()]);
    let mut pending: Vec<_> =
        functions().filter(|&it| definitions[position(it)].is_none()).collect();
    while let Some(function) = pending.pop() {
        if std::mem::take(&mut is_open[position(function)]) {
            continue;
        } else if program[function].free.iter().any(|free| !is_open[position(free.owner)]) {
            let fault = "a free variable belongs to no function around this one";
            return Err(Fault::InCode(function, Function::ENTRY, fault));
        }
        (is_open[position(function)], is_seen[position(function)]) = (true, true);
        pending.push(function);
        pending.extend(children.of(position(function)));
    }
    match functions().find(|&function| !is_seen[position(function)]) {
        Some(function) => {
            Err(Fault::InCode(function, Function::ENTRY, "a function is nested in itself"))
        }
        None => Ok(()),
    }
}
