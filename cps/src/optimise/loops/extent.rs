//! Which continuations a fast loop stands for.

use super::{Attempt, LARGEST, Loop, Obstacle};
use crate::{Continuation, ContinuationId, Function, Loops, Operation, Statement};

/// The part of the enclosing loop that lies on a way round it through this one, unless it is large.
pub(super) fn around(
    function: &Function,
    loops: &Loops,
    inner: Loop<'_>,
) -> Option<Vec<ContinuationId>> {
    let outer = loops.outer(inner.header())?;
    let mut members = vec![outer];
    for goes_forward in [true, false] {
        let mut pending = vec![inner.header()];
        while let Some(label) = pending.pop() {
            let mut neighbours = Vec::new();
            if goes_forward {
                function[label].transfer.for_each_successor(|it| neighbours.push(it));
            } else {
                neighbours.extend(inner.predecessors.of(label));
            }
            for neighbour in neighbours {
                if loops.contains(outer, neighbour) && !members.contains(&neighbour) {
                    members.push(neighbour);
                    pending.push(neighbour);
                }
            }
            if members.len() > LARGEST {
                return None;
            }
        }
    }
    members.sort_unstable();
    Some(members)
}

/// The part of a loop that lies on a way round it with no call, if that uses an element.
pub(super) fn without_calls(
    function: &Function,
    the_loop: Loop<'_>,
) -> Option<Vec<ContinuationId>> {
    let header = Some(the_loop.header()).filter(|_| the_loop.members.len() <= LARGEST)?;
    let mut reached = Vec::new();
    for &member in the_loop.members {
        let is_reached =
            member == header || the_loop.predecessors.of(member).any(|it| reached.contains(&it));
        reached.extend((is_reached && !calls(&function[member])).then_some(member));
    }
    let mut members = Vec::new();
    for &member in reached.iter().rev() {
        let mut goes_round = false;
        function[member]
            .transfer
            .for_each_successor(|it| goes_round |= it == header || members.contains(&it));
        members.extend(goes_round.then_some(member));
    }
    members.reverse();
    uses_elements(function, &members).then_some(members)
}

pub(in crate::optimise) fn uses_elements(function: &Function, members: &[ContinuationId]) -> bool {
    members.iter().flat_map(|&it| &function[it].statements).any(uses_element)
}

pub(super) fn uses_element(statement: &Statement) -> bool {
    matches!(statement.operation, Operation::Load { address, .. } | Operation::Store { address, .. } if address.index.is_some())
}

/// Whether it calls a function, C or the runtime.
fn calls(continuation: &Continuation) -> bool {
    let calls = |statement: &Statement| match statement.operation {
        Operation::Primitive { primitive, .. } => !Operation::is_arithmetic(primitive),
        Operation::Load { .. } | Operation::Store { .. } => false,
        Operation::Allocate { .. } | Operation::Cast(_) => false,
        _ => true,
    };
    continuation.transfer.call().is_some() || continuation.statements.iter().any(calls)
}

/// Turns away the loops that are not worth a closer look, which are most.
pub(super) fn screen(function: &Function, the_loop: Loop<'_>) -> Attempt<()> {
    let mut is_tangled = false;
    for &member in the_loop.members {
        let continuation = &function[member];
        if calls(continuation) {
            return Err(Obstacle::Calls);
        }
        is_tangled |= continuation.bound().any(|it| function.is_vector(it.into()));
        continuation.for_each_operand(|it| is_tangled |= function.is_vector(it));
        continuation.transfer.for_each_successor(|target| {
            let closes = target == the_loop.header() || the_loop.inner.first() == Some(&target);
            is_tangled |= target <= member && !closes && the_loop.contains(target);
        });
    }
    match the_loop.size(function) {
        size if size > LARGEST => Err(Obstacle::TooLarge { size }),
        _ if is_tangled => Err(Obstacle::Tangled),
        _ => Ok(()),
    }
}
