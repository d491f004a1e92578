//! Moves invariant work out of loops, by copying their first iteration.
//!
//! ```text
//! before                                   after
//!     jump k1(0)                               n = select [a]
//! k1(i):                                       if 0 <u n then k1 else k9
//!     n = select [a]                       k1: ..
//!     if i <u n then k2 else k9                jump k2(1)
//! k2: ..                                   k2(i): if i <u n then k3 else k9
//!     jump k1(j)                           k3: ..
//!                                              jump k2(j)
//! ```
//!
//! Whatever the loop repeats is then redundant, and [`redundancy`](super::redundancy) removes it.
//! Unlike hoisting, this needs no proof that an operation is safe to run early, so it serves as
//! well for a load under a test, a bounds check, or arithmetic that may overflow.
//!
//! A loop over elements is also peeled if it treats its first iteration or two as an edge, as a stencil does
//! that must not look before its row. The rest can then be [checked once](super::loops).
//!
//! The price is a copy of the loop. So only small innermost loops are peeled, and only those that
//! make no call, across which the values would not stay in registers anyway. Nor is one that will get
//! vectors, which would then start at its second element.

mod edge;

use flint_ir::{Diagnostic, Pass, Report};

use super::simplify::shrink;
use super::subgraph::{self, Subgraph};
use super::{Surroundings, each_function, loops, memory, redundancy};
use crate::graph::Lists;
use crate::{
    Continuation, ContinuationId, Dominators, Function, Loops, Mutability, Operation, Predecessors,
    Program, Statement, Table, Transfer, Value, Variable, id, position,
};

/// The most statements and transfers in a loop that is copied.
const LARGEST: usize = 80;
/// The same in all its copies, if its first iterations are an edge.
const LARGEST_WITH_EDGE: usize = 250;
/// At least one in so many of them must be invariant.
const SPARSEST: usize = 10;

/// Copies the first iteration of small loops, so that the rest need not repeat invariant work.
#[derive(Clone, Copy, Debug)]
pub struct Peel;

impl Pass<Program> for Peel {
    fn name(&self) -> &'static str {
        "peel"
    }

    fn description(&self) -> &'static str {
        "move invariant work out of small loops by copying their first iteration"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let is_shared = program.forks();
        each_function(self.name(), program, report, |function, surroundings, report| {
            if peel(function, surroundings, is_shared, report) {
                shrink(function, surroundings);
                redundancy::remove(function, surroundings, report);
            }
        })
    }
}

#[derive(Clone, Copy)]
enum Verdict {
    Peel { invariant: usize },
    PeelEdge { width: usize },
    TooLittle { invariant: usize, size: usize },
    TooLarge { size: usize },
    Calls,
    GetsVectors,
}

fn peel(
    function: &mut Function,
    surroundings: Surroundings<'_>,
    is_shared: bool,
    report: &mut Report,
) -> bool {
    let predecessors = Predecessors::new(function);
    if !function.labels().any(|label| predecessors.is_loop_header(label)) {
        return false;
    }
    let dominators = Dominators::new(&predecessors);
    let mut analysis = Analysis {
        function,
        predecessors: &predecessors,
        dominators: &dominators,
        surroundings,
        varies_in: Table::new(&function.variables, None),
    };
    let all = innermost_loops(function, &Loops::new(&predecessors, &dominators));
    let mut verdicts: Vec<_> = all.iter().map(|members| analysis.verdict(members)).collect();
    let mut forecast = None;
    for (members, verdict) in all.iter().zip(&mut verdicts) {
        if matches!(verdict, Verdict::Peel { .. }) && loops::uses_elements(function, members) {
            let forecast = forecast
                .get_or_insert_with(|| loops::Survey::new(function, surroundings, is_shared));
            if forecast.gets_vectors(function, members) {
                *verdict = Verdict::GetsVectors;
            }
        }
    }
    let mut is_chosen = Table::new(&function.continuations, false);
    let (mut subgraphs, mut copies) = (Vec::new(), Vec::new());
    for (members, verdict) in all.into_iter().zip(verdicts) {
        // Sealing cannot take a loop that starts at an exit of another.
        let parent = dominators.parent(members[0]).expect("nothing leads to the entry");
        let count = match verdict {
            Verdict::Peel { .. } => 1,
            Verdict::PeelEdge { width } => width,
            _ => 0,
        };
        let (peels, site) = (count > 0, function[members[0]].span);
        if is_chosen[parent] || peels && !report.permits("loops peeled", site) {
            continue;
        }
        explain(function, members[0], verdict, report);
        if peels {
            members.iter().for_each(|&member| is_chosen[member] = true);
            subgraphs.push(members);
            copies.push(count);
        }
    }
    if subgraphs.is_empty() {
        return false;
    }
    copy_iterations(function, &mut subgraphs, &copies, &predecessors, &dominators);
    true
}

/// Puts so many copies of each loop's body in front of it. No loop may start at an exit of another.
pub(super) fn copy_iterations(
    function: &mut Function,
    subgraphs: &mut [Subgraph],
    copies: &[usize],
    predecessors: &Predecessors,
    dominators: &Dominators,
) {
    subgraph::seal(function, subgraphs, predecessors, dominators);
    let mut entries = Table::new(&function.continuations, None);
    let mut homes: Vec<_> = function.labels().map(|_| None).collect();
    for (subgraph, &count) in subgraphs.iter().zip(copies) {
        let header = subgraph[0];
        subgraph.iter().for_each(|&member| homes[position(member)] = Some(header));
        for _ in 0..count {
            let (entry, next) =
                (subgraph::copy(function, subgraph), entries[header].unwrap_or(header));
            for label in (position(entry)..function.continuations.len()).map(id::<Continuation>) {
                function[label].transfer.for_each_successor_mut(|target| {
                    if *target == header {
                        *target = next
                    }
                });
            }
            homes.resize(function.continuations.len(), Some(header));
            entries[header] = Some(entry);
        }
    }
    // An edge into a loop may come from the copy of another, so these change once all are made.
    for (label, home) in function.labels().zip(homes) {
        if let Transfer::Jump { target, .. } = &mut function[label].transfer
            && home != Some(*target)
            && let Some(&Some(entry)) = entries.get(*target)
        {
            *target = entry;
        }
    }
}

pub(super) fn innermost_loops(function: &Function, loops: &Loops) -> Vec<Subgraph> {
    let mut is_outer = Table::new(&function.continuations, false);
    let mut members = Vec::new();
    for label in function.labels() {
        let Some(header) = loops.innermost(label) else { continue };
        members.push((header, label));
        if let Some(outer) = loops.outer(header) {
            is_outer[outer] = true;
        }
    }
    let members = Lists::group(is_outer.len(), &members);
    let innermost = is_outer.keys().filter(|&it| !is_outer[it]).map(|it| members.of(it));
    innermost.filter(|members| !members.is_empty()).map(Vec::from).collect()
}

struct Analysis<'a> {
    function: &'a Function,
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    surroundings: Surroundings<'a>,
    /// The header of the loop in which each variable may have another value each time round.
    varies_in: Table<Variable, Option<ContinuationId>>,
}

impl Analysis<'_> {
    fn verdict(&mut self, members: &[ContinuationId]) -> Verdict {
        let (function, header) = (self.function, members[0]);
        let continuations = || members.iter().map(|&member| &function[member]);
        let size = continuations().map(|it| it.statements.len() + 1).sum();
        if continuations().any(|it| it.transfer.call().is_some()) {
            return Verdict::Calls;
        } else if size <= LARGEST_WITH_EDGE
            && let width @ 1.. = edge::width(function, self.predecessors, members)
        {
            return Verdict::PeelEdge { width: width.min(LARGEST_WITH_EDGE / size) };
        } else if size > LARGEST {
            return Verdict::TooLarge { size };
        }
        let changed = continuations().fold(0, |all, it| all | memory::changed_in(function, it));
        let mut invariant = 0;
        let mut settled_result = None;
        for &member in members {
            // The copy's work is of use only if every way round the loop does it.
            let mut latches = self.predecessors.of(header).filter(|&source| source >= header);
            let always_runs = latches.all(|latch| self.dominators.dominates(member, latch));
            if settled_result != Some(member) {
                let parameters = function[member].parameters.iter();
                parameters.for_each(|&it| self.varies_in[it] = Some(header));
            }
            for statement in &function[member].statements {
                let mut is_invariant = always_runs && self.is_repeatable(statement, changed);
                statement.operation.for_each_operand(|it| is_invariant &= !self.varies(it, header));
                invariant += usize::from(is_invariant);
                if let Some(result) = statement.result.filter(|_| !is_invariant) {
                    self.varies_in[result] = Some(header);
                }
            }
            let transfer = &function[member].transfer;
            let mut is_invariant = always_runs && !matches!(transfer, Transfer::Jump { .. });
            transfer.for_each_operand(|it| is_invariant &= !self.varies(it, header));
            let mut ways_on = 0;
            transfer.for_each_successor(|it| ways_on += usize::from(members.contains(&it)));
            if is_invariant && ways_on == 1 {
                invariant += 1;
                if let &Transfer::Checked { next, .. } = transfer {
                    settled_result = Some(next);
                }
            }
        }
        match invariant {
            0 | 1 => Verdict::TooLittle { invariant, size },
            _ if invariant * SPARSEST < size => Verdict::TooLittle { invariant, size },
            _ => Verdict::Peel { invariant },
        }
    }

    fn varies(&self, value: Value, header: ContinuationId) -> bool {
        value.variable().is_some_and(|it| self.varies_in[it] == Some(header))
    }

    fn is_repeatable(&self, statement: &Statement, changed: memory::Classes) -> bool {
        match (&statement.operation, statement.result) {
            (Operation::Allocate { .. }, _) | (_, None) => false,
            (&Operation::Load { address, mutability: Mutability::Mutable }, Some(result)) => {
                let held = self.function[result].representation;
                changed >> memory::class(self.function, address, held) & 1 == 0
            }
            (operation, _) => operation.effects().is_repeatable(self.surroundings.rounding_varies),
        }
    }
}

fn explain(function: &Function, header: ContinuationId, verdict: Verdict, report: &mut Report) {
    let mut parameters = function[header].parameters.iter().map(|&it| function[it]);
    let Some((name, span)) = parameters.find_map(|it| Some((it.name?, it.span))) else { return };
    report.remark(span, || {
        let outcome = match verdict {
            Verdict::Peel { invariant } => {
                format!("is peeled: {invariant} operations are invariant")
            }
            Verdict::PeelEdge { width: 1 } => {
                "is peeled: its first iteration is an edge".to_owned()
            }
            Verdict::PeelEdge { width } => {
                format!("is peeled: its first {width} iterations are an edge")
            }
            Verdict::TooLittle { invariant, size } => {
                format!("is not peeled: only {invariant} of its {size} operations would go")
            }
            Verdict::TooLarge { size } => {
                format!("is not peeled: it has {size} operations, and the limit is {LARGEST}")
            }
            Verdict::GetsVectors => "is not peeled: it will be vectorised".to_owned(),
            Verdict::Calls => "is not peeled: it makes a call".to_owned(),
        };
        format!("the loop over `{name}` {outcome}")
    });
}
