//! The step on the graph: jumps to jumps, tests that choose nothing, and chains of continuations.

use std::mem::take;

use super::Leave;
use crate::{Continuation, ContinuationId, Function, Table, Transfer, Value};

/// The most operands that are copied into each predecessor of an empty continuation.
const COPIED_OPERANDS: usize = 16;
/// The most cases that move up into an earlier switch, so that a long chain takes linear time.
const JOINED_CASES: usize = 64;

/// Returns whether the other steps may now find more to do.
pub(super) fn tidy(function: &mut Function, permits: Leave<'_>) -> bool {
    let is_changed = shorten(function, permits);
    if is_changed {
        function.reorder();
    }
    merge(function);
    is_changed
}

/// Goes backward, so that a transfer looks only one step ahead to see the end of a chain.
fn shorten(function: &mut Function, permits: Leave<'_>) -> bool {
    let is_passing = passing_continuations(function);
    let mut is_changed = false;
    for label in function.labels().rev() {
        let shorter = match &function[label].transfer {
            Transfer::Jump { target, arguments } if *target > label && is_passing[*target] => {
                let (shorter, site) =
                    (bypass(&function[*target], arguments), function[*target].span);
                if let Some(Transfer::Raise(_)) = shorter {
                    function[label].span = site.or(function[label].span);
                }
                shorter
            }
            Transfer::Call { call, next, handler } => {
                let handler_is_idle = handler.is_none_or(|handler| reraises(&function[handler]));
                if handler_is_idle && returns_its_parameters(&function[*next]) {
                    Some(Transfer::TailCall(call.clone()))
                } else if handler_is_idle && handler.is_some() {
                    Some(Transfer::Call { call: call.clone(), next: *next, handler: None })
                } else {
                    None
                }
            }
            transfer @ (Transfer::Branch { .. } | Transfer::Switch { .. }) => {
                only_outcome(function, transfer).map(Transfer::goto)
            }
            _ => None,
        };
        if let Some(shorter) = shorter.or_else(|| join_switches(function, label))
            && permits("transfers shortened", function[label].span)
        {
            function[label].transfer = shorter;
            is_changed = true;
        }
    }
    is_changed
}

/// The continuations with no statements, whose parameters only their own transfer uses.
fn passing_continuations(function: &Function) -> Table<ContinuationId, bool> {
    let continuations = function.continuations.values();
    let mut is_passing: Table<_, _> =
        continuations.map(|block| block.statements.is_empty()).collect();
    let mut owners = Table::new(&function.variables, None);
    for (label, continuation) in function.continuations.iter() {
        for &parameter in &continuation.parameters {
            owners[parameter] = Some(label);
        }
        continuation.for_each_operand(|value| {
            if let Some(owner) = value.variable().and_then(|variable| owners[variable]) {
                is_passing[owner] &= owner == label;
            }
        });
    }
    is_passing
}

/// What a jump to a passing continuation comes to, if that is as small as a jump.
fn bypass(target: &Continuation, arguments: &[Value]) -> Option<Transfer> {
    let operands = match &target.transfer {
        Transfer::Jump { arguments: values, .. } | Transfer::Return(values) => values.len(),
        Transfer::Raise(_) | Transfer::Reraise(_) | Transfer::Unreachable => 0,
        _ => return None,
    };
    if operands > COPIED_OPERANDS {
        return None;
    }
    let mut transfer = target.transfer.clone();
    transfer.for_each_operand_mut(|value| {
        if let Some(index) = target.parameters.iter().position(|&p| Value::from(p) == *value) {
            *value = arguments[index];
        }
    });
    Some(transfer)
}

fn returns_its_parameters(continuation: &Continuation) -> bool {
    let parameters = continuation.parameters.iter().map(|&parameter| Value::from(parameter));
    continuation.statements.is_empty()
        && matches!(&continuation.transfer, Transfer::Return(results)
            if results.iter().copied().eq(parameters))
}

fn reraises(handler: &Continuation) -> bool {
    handler.statements.is_empty() && handler.transfer.raised() == Some(handler.parameters[0].into())
}

/// A successor that does what every other one does, leaving aside those that cannot be reached.
fn only_outcome(function: &Function, transfer: &Transfer) -> Option<ContinuationId> {
    let (mut outcome, mut agree) = (None, true);
    transfer.for_each_successor(|target| {
        let successor = &function[target];
        if !(successor.is_bare_exit() && matches!(successor.transfer, Transfer::Unreachable)) {
            let first = *outcome.get_or_insert(target);
            agree &= first == target || do_the_same(&function[first], successor);
        }
    });
    outcome.filter(|_| agree)
}

fn do_the_same(one: &Continuation, other: &Continuation) -> bool {
    one.statements.is_empty()
        && other.statements.is_empty()
        && match (&one.transfer, &other.transfer) {
            (Transfer::Jump { target, .. }, Transfer::Jump { target: also, .. }) => {
                target == also && one.arguments() == other.arguments()
            }
            (Transfer::Return(results), Transfer::Return(also)) => results == also,
            // Two raises differ in their backtraces.
            (Transfer::Reraise(exception), Transfer::Reraise(also)) => exception == also,
            _ => false,
        }
}

/// One switch for one whose default only goes on to inspect the same number.
fn join_switches(function: &Function, label: ContinuationId) -> Option<Transfer> {
    let &Transfer::Switch { scrutinee, key, ref cases, default: Some(second) } =
        &function[label].transfer
    else {
        return None;
    };
    let Continuation {
        statements,
        transfer: Transfer::Switch { scrutinee: also, key: same, cases: more, default },
        ..
    } = &function[second]
    else {
        return None;
    };
    if !statements.is_empty() || (scrutinee, key) != (*also, *same) || more.len() > JOINED_CASES {
        return None;
    }
    let mut cases = [&cases[..], more].concat();
    // The sort is stable, so a case of the first switch hides the same one of the second.
    cases.sort_by_key(|&(number, _)| number);
    cases.dedup_by_key(|&mut (number, _)| number);
    Some(Transfer::Switch { scrutinee, key, cases, default: *default })
}

/// Appends each continuation that has no parameters to the one jump that leads to it.
fn merge(function: &mut Function) {
    let mut edges_into = Table::new(&function.continuations, 0_u32);
    for continuation in function.continuations.values() {
        continuation.transfer.for_each_successor(|target| edges_into[target] += 1);
    }
    let mut is_changed = false;
    for label in function.labels() {
        while let Transfer::Jump { target, ref arguments } = function[label].transfer
            && arguments.is_empty()
            && edges_into[target] == 1
        {
            let Continuation { mut statements, transfer, span, .. } = take(&mut function[target]);
            function[label].statements.append(&mut statements);
            function[label].transfer = transfer;
            function[label].span = span.or(function[label].span);
            is_changed = true;
        }
    }
    if is_changed {
        function.reorder();
    }
}
