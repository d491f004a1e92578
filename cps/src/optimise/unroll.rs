//! Writes out the loops that go round a few times, by constants, inside another loop.
//!
//! ```text
//! before                                   after
//!     jump k1(-1, 0)                           x = load [a + (j - 1) * 8 + 8]
//! k1(d, s): if d < 1 then k2 else k3           y = load [a + j * 8 + 8]
//! k2: x = load [a + (j + d) * 8 + 8]           s = add(x, y)
//!     jump k1(d + 1, s + x)
//! ```
//!
//! The loop around it is then innermost, and can be [vectorised](super::loops): a stencil is often
//! written as loops over its offsets. The iterations are [peeled](super::peel) and left to
//! [`shrink`], so a wrong guess at their number costs only space.

use flint_ir::{Diagnostic, Pass, Primitive, Report};

use super::fold::{Definitions, Folder};
use super::peel::{copy_iterations, innermost_loops};
use super::simplify::shrink;
use super::{Surroundings, each_function};
use crate::{
    Arithmetic, ContinuationId, Dominators, Function, Loops, Operation, Predecessors, Program,
    Test, Transfer, Value,
};

const MOST_ITERATIONS: usize = 8;
/// The most statements and transfers in all the iterations of a loop.
const LARGEST: usize = 250;
/// How many loops around each other are written out: two, for offsets in a plane.
const ROUNDS: usize = 2;

/// Replaces inner loops that go round a small, known number of times by copies of their bodies.
#[derive(Clone, Copy, Debug)]
pub struct Unroll;

impl Pass<Program> for Unroll {
    fn name(&self) -> &'static str {
        "unroll"
    }

    fn description(&self) -> &'static str {
        "write out inner loops that go round a few times"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, |function, surroundings, report| {
            for _ in 0..ROUNDS {
                if !unroll(function, surroundings, report) {
                    break;
                }
                shrink(function, surroundings);
            }
        })
    }
}

fn unroll(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) -> bool {
    let predecessors = Predecessors::new(function);
    if function.labels().filter(|&label| predecessors.is_loop_header(label)).count() < 2 {
        return false;
    }
    let dominators = Dominators::new(&predecessors);
    let (loops, definitions) =
        (Loops::new(&predecessors, &dominators), &Definitions::new(function));
    let folder = Folder { function, definitions, surroundings };
    let mut chosen = innermost_loops(function, &loops);
    let mut copies = Vec::new();
    chosen.retain(|members| {
        let (header, continuations) = (members[0], members.iter().map(|&it| &function[it]));
        let size: usize = continuations.clone().map(|it| it.statements.len() + 1).sum();
        // Sealing cannot take a loop that starts at an exit of another.
        let is_nested = loops.outer(header).is_some_and(|outer| {
            dominators.parent(header).and_then(|it| loops.innermost(it)) == Some(outer)
        });
        let is_candidate =
            is_nested && continuations.into_iter().all(|it| it.transfer.call().is_none());
        let count = is_candidate.then(|| iterations(folder, &predecessors, members)).flatten();
        let count = count.filter(|count| {
            count * size <= LARGEST && report.permits("loops unrolled", function[header].span)
        });
        // One more copy makes the test that leaves.
        copies.extend(count.map(|count| count + 1));
        count.is_some()
    });
    if !chosen.is_empty() {
        copy_iterations(function, &mut chosen, &copies, &predecessors, &dominators);
    }
    !chosen.is_empty()
}

/// How often the header's test keeps a counter in the loop, if constants decide that and it is seldom.
fn iterations(
    folder: Folder<'_>,
    predecessors: &Predecessors,
    members: &[ContinuationId],
) -> Option<usize> {
    let (function, header) = (folder.function, members[0]);
    let (Test::Compare(comparison, left, right), then, otherwise) = function.as_branch(header)?
    else {
        return None;
    };
    let place =
        function[header].parameters.iter().position(|&it| [left, right].contains(&it.into()))?;
    let counter = Value::from(function[header].parameters[place]);
    let passed = |is_closing: bool| {
        let sources = predecessors.of(header).filter(|&source| (source >= header) == is_closing);
        let mut values = sources.map(|source| function[source].arguments()[place]);
        values.next().filter(|&first| values.all(|other| other == first))
    };
    let (Value::Int(width, mut value), next) = (passed(false)?, passed(true)?) else { return None };
    let checked = members.iter().find_map(|&member| match function[member].transfer {
        Transfer::Checked { arithmetic, left, right, next: label, .. }
            if next == function[label].parameters[0].into() =>
        {
            Some(Operation::primitive(Arithmetic::wrapping(arithmetic), &[left, right]))
        }
        _ => None,
    });
    let Operation::Primitive { primitive, operands } =
        checked.as_ref().or(folder.definition(next))?
    else {
        return None;
    };
    let step = match (primitive, &operands[..]) {
        (Primitive::Add, &[it, Value::Int(_, step)]) if it == counter => step,
        (Primitive::Subtract, &[it, Value::Int(_, step)]) if it == counter => step.checked_neg()?,
        _ => return None,
    };
    for count in 0..=MOST_ITERATIONS {
        let [left, right] =
            [left, right].map(|it| if it == counter { Value::Int(width, value) } else { it });
        let holds = folder.test(Test::Compare(comparison, left, right))?;
        if !members.contains(if holds { &then } else { &otherwise }) {
            return Some(count);
        }
        value = width.signed(value.wrapping_add(step));
    }
    None
}
