//! When top-level code can first be captured in a continuation, and so run again.

use flint_ir::Primitive;

use super::timeline::{Time, Timeline};
use crate::graph::Lists;
use crate::{Callee, Continuation, Operation, Program, position};

/// The earliest time of any top-level code that may run twice.
pub(super) fn earliest(program: &Program, timeline: &Timeline) -> Time {
    if !program.reenters() {
        return Time::MAX;
    }
    let captures = capturing_functions(program);
    let mut earliest = Time::MAX;
    for (owner, function) in program.functions.iter() {
        for (continuation, moment) in function.continuations.values().zip(timeline.moments(owner)) {
            let call_captures =
                continuation.transfer.call().is_some_and(|call| match call.callee {
                    Callee::Known(callee) => {
                        captures[position(callee)] && !program[callee].top_level
                    }
                    Callee::Unknown => true,
                });
            if captures_itself(continuation) {
                earliest = earliest.min(moment.statements);
            } else if call_captures {
                earliest = earliest.min(moment.transfer);
            }
        }
    }
    earliest
}

/// Which functions may capture a continuation, if any unknown call may.
fn capturing_functions(program: &Program) -> Vec<bool> {
    let (mut pending, mut calls) = (Vec::new(), Vec::new());
    for (caller, function) in program.functions.iter() {
        let caller = position(caller) as u32;
        for continuation in function.continuations.values() {
            match continuation.transfer.call().map(|call| call.callee) {
                Some(Callee::Known(callee)) => calls.push((position(callee) as u32, caller)),
                Some(Callee::Unknown) => pending.push(caller),
                None => {}
            }
            pending.extend(captures_itself(continuation).then_some(caller));
        }
    }
    let callers = Lists::group(program.functions.len(), &calls);
    let mut captures = vec![false; program.functions.len()];
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut captures[function as usize], true) {
            pending.extend(callers.of(function as usize));
        }
    }
    captures
}

fn captures_itself(continuation: &Continuation) -> bool {
    continuation.statements.iter().any(|statement| {
        matches!(
            statement.operation,
            Operation::Primitive { primitive: Primitive::ControlCapture, .. }
        )
    })
}
