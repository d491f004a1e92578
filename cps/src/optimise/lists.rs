//! Writes out a loop over a short list whose cells are known.
//!
//! ```text
//! before                                   after
//!     jump k1(@vowels)                         if c == 97 then k4 else k1
//! k1(l): if l is immediate then k5 else k2 k1: if c == 101 then k4 else k5
//! k2: v = select [l + 8]
//!     rest = select [l]
//!     if c == v then k4 else k3
//! k3: jump k1(rest)
//! ```
//!
//! A literal list is how SML spells a small set, a table, or the directions on a board. The iterations
//! are [peeled](super::peel) and left to [`shrink`], which reads each element out of its cell.

use flint_abi::pointer_tag_offset;
use flint_ir::{Diagnostic, Pass, Report};

use super::fold::{Definitions, Folder};
use super::peel::{copy_iterations, innermost_loops};
use super::simplify::shrink;
use super::{Surroundings, each_function};
use crate::{
    ContinuationId, Dominators, Function, Loops, Mutability, Operation, Predecessors, Program,
    Table, Test, Transfer, Value,
};

const MOST_CELLS: usize = 8;
/// The most statements and transfers in all the iterations, inside another loop and elsewhere.
const LARGEST_NESTED: usize = 250;
const LARGEST: usize = 48;

/// Replaces loops over short, known lists by copies of their bodies.
#[derive(Clone, Copy, Debug)]
pub struct Lists;

impl Pass<Program> for Lists {
    fn name(&self) -> &'static str {
        "lists"
    }

    fn description(&self) -> &'static str {
        "write out loops over short lists whose cells are known"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, write_out)
    }
}

fn write_out(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) {
    let goes_back = |label: ContinuationId| {
        matches!(function[label].transfer, Transfer::Jump { target, .. }
            if target <= label && walked(function, target).is_some())
    };
    if !function.labels().any(goes_back) {
        return;
    }
    let predecessors = Predecessors::new(function);
    let folder = Folder { function, definitions: &Definitions::new(function), surroundings };
    let counts: Table<ContinuationId, _> =
        function.labels().map(|label| cells(folder, &predecessors, label)).collect();
    if counts.values().all(Option::is_none) {
        return;
    }
    let dominators = Dominators::new(&predecessors);
    let loops = Loops::new(&predecessors, &dominators);
    let (mut chosen, mut copies) = (innermost_loops(function, &loops), Vec::new());
    chosen.retain(|members| {
        let (header, continuations) = (members[0], members.iter().map(|&it| &function[it]));
        let size: usize = continuations.clone().map(|it| it.statements.len() + 1).sum();
        let budget = match loops.outer(header) {
            // Sealing cannot take a loop that starts at an exit of another.
            outer if dominators.parent(header).and_then(|it| loops.innermost(it)) != outer => {
                return false;
            }
            _ if continuations.into_iter().any(|it| it.transfer.call().is_some()) => return false,
            Some(_) => LARGEST_NESTED,
            None if function.top_level => return false,
            None => LARGEST,
        };
        let count = counts[header].filter(|count| {
            count * size <= budget && report.permits("lists written out", function[header].span)
        });
        // One more copy makes the test that leaves.
        copies.extend(count.map(|count| count + 1));
        count.is_some()
    });
    if !chosen.is_empty() {
        copy_iterations(function, &mut chosen, &copies, &predecessors, &dominators);
        shrink(function, surroundings);
    }
}

/// The position of the parameter that a continuation tests for the end of a list.
fn walked(function: &Function, label: ContinuationId) -> Option<usize> {
    let Transfer::Branch { test: Test::IsImmediate(list), .. } = function[label].transfer else {
        return None;
    };
    function[label].parameters.iter().position(|&parameter| list == parameter.into())
}

/// The length of the list that a loop's header walks, if that is known and small.
fn cells(folder: Folder<'_>, predecessors: &Predecessors, header: ContinuationId) -> Option<usize> {
    let function = folder.function;
    let place = walked(function, header).filter(|_| predecessors.is_loop_header(header))?;
    let passed = |is_closing: bool| {
        let sources = predecessors.of(header).filter(|&source| (source >= header) == is_closing);
        let mut values = sources.map(|source| function[source].arguments()[place]);
        values.next().filter(|&first| values.all(|other| other == first))
    };
    let &Operation::Load { address: tail, mutability: Mutability::Immutable } =
        folder.definition(passed(true)?)?
    else {
        return None;
    };
    if tail.base != function[header].parameters[place].into() || tail.index.is_some() {
        return None;
    }
    let mut list = passed(false)?;
    for count in 0..=MOST_CELLS {
        if let Value::Immediate(_) = list {
            return Some(count);
        }
        let (cell, tag) =
            folder.record(list).filter(|(it, _)| it.mutability == Mutability::Immutable)?;
        list = cell.operand_at(i64::from(tail.offset) + i64::from(pointer_tag_offset(tag)))?;
    }
    None
}
