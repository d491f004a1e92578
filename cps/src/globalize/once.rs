//! Finds the code that runs at most once.
//!
//! That is top-level code outside all loops, up to the first place where a continuation may be
//! captured: a throw can run the rest again.

use flint_ir::Primitive;

use crate::graph;
use crate::{
    CallGraph, Callee, Continuation, ContinuationId, FunctionId, Operation, Program, Table,
};

/// The continuations that run at most once, each with its chunk.
pub(super) fn continuations(program: &Program) -> Vec<(FunctionId, ContinuationId)> {
    let captures = Captures::new(program);
    let mut once = Vec::new();
    let mut chunks = Vec::from_iter(Some(program.main).filter(|&main| program[main].top_level));
    while let Some(chunk) = chunks.pop() {
        let function = &program[chunk];
        let successors = function.successors();
        let mut is_reentered = Table::new(&function.continuations, false);
        // Each component comes after those that lead to it.
        for members in graph::components(&successors).iter().rev() {
            let labels = members.iter().copied();
            let is_loop = members.len() > 1 || successors.of(members[0]).contains(&members[0]);
            let repeats =
                labels.clone().any(|it| is_reentered[it] || captures_itself(&function[it]));
            if repeats || labels.clone().any(|label| captures.in_call(&function[label])) {
                for &next in members.iter().flat_map(|&member| successors.of(member)) {
                    is_reentered[next] = true;
                }
            }
            for label in labels.filter(|_| !is_loop && !repeats) {
                once.push((chunk, label));
                chunks.extend(called_chunk(program, &function[label]));
            }
        }
    }
    once
}

fn called_chunk(program: &Program, continuation: &Continuation) -> Option<FunctionId> {
    match continuation.transfer.call()?.callee {
        Callee::Known(callee) if program[callee].top_level => Some(callee),
        _ => None,
    }
}

/// For each function, whether a call of it may capture a continuation, unless none can.
struct Captures(Option<Table<FunctionId, bool>>);

impl Captures {
    fn new(program: &Program) -> Self {
        Self(program.reenters().then(|| {
            let directly = |id: FunctionId| program[id].continuations.values().any(captures_itself);
            CallGraph::new(program).transitively(directly, |_| true)
        }))
    }

    /// Whether the call that ends a continuation may.
    fn in_call(&self, continuation: &Continuation) -> bool {
        self.0.as_ref().zip(continuation.transfer.call()).is_some_and(|(captures, call)| match call
            .callee
        {
            Callee::Known(callee) => captures[callee],
            Callee::Unknown => true,
        })
    }
}

fn captures_itself(continuation: &Continuation) -> bool {
    continuation.statements.iter().any(|statement| {
        matches!(
            statement.operation,
            Operation::Primitive { primitive: Primitive::ControlCapture, .. }
        )
    })
}
