//! Moves allocations, loads and arithmetic down to the branches that use them.
//!
//! ```text
//! before                                   after
//!     p = allocate {0: x, 8: y}                if n == 0 then k1 else k2
//!     f = select [c + 8]                   k1: p = allocate {0: x, 8: y}
//!     if n == 0 then k1 else k2                return (p)
//! k1: return (p)                           k2: f = select [c + 8]
//! k2: tail ?(n) with f                         tail ?(n) with f
//! ```
//!
//! Statements are placed last first, so a record's fields follow it down. Each descends the
//! dominator tree while all its uses lie under one child, or under a few arms of one test, which
//! then get a copy each. It never enters a loop.
//!
//! A load that moves keeps its whole record alive in place of one field. To be safe for space, it
//! therefore passes a call or a loop only if the record is in use beyond that anyway. What may
//! call the runtime does not stop in a handler [ahead of its trace](traces).

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{Surroundings, each_function, traces};
use crate::graph::Lists;
use crate::{
    ContinuationId, Dominators, Function, Operation, Predecessors, Program, Statement, Table,
    Transfer, Value, Variable,
};

/// How many levels of the dominator tree a statement descends at most.
const DESCENT: u32 = 48;
/// The most copies that are made of one statement.
const COPIES: usize = 6;

/// Moves statements that have no effects to the branches that use their results.
#[derive(Clone, Copy, Debug)]
pub struct Sink;

impl Pass<Program> for Sink {
    fn name(&self) -> &'static str {
        "sink"
    }

    fn description(&self) -> &'static str {
        "move allocations, loads and arithmetic to the branches that use them"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, sink)
    }
}

type Places = SmallVec<[ContinuationId; COPIES]>;

/// A continuation, and the ranks of the uses that lie under it.
type Share<'a> = (ContinuationId, &'a [u32]);

fn sink(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) {
    if function.continuations.len() == 1 {
        return;
    }
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    let mut sinker = Sinker::new(function, &predecessors, &dominators);
    // The statements that have arrived at the start of each continuation, last first.
    let mut arrivals = Table::new(&function.continuations, Vec::new());
    let mut copies = HashMap::<Variable, SmallVec<[_; COPIES]>>::new();
    for label in dominators.preorder().into_iter().rev() {
        function[label].transfer.for_each_operand(|value| sinker.note_use(value, label));
        let mut kept = Vec::new();
        for statement in take(&mut function[label].statements).into_iter().rev() {
            let places = is_movable(&statement, surroundings)
                .then(|| sinker.places(function, &statement, label))
                .filter(|places| places[0] != label && permit(function, &statement, report))
                .unwrap_or_else(|| smallvec::smallvec![label]);
            for &place in &places {
                statement.operation.for_each_operand(|value| sinker.note_use(value, place));
            }
            let Some(result) = statement.result.filter(|_| places[0] != label) else {
                kept.push(statement);
                continue;
            };
            for &place in &places[1..] {
                let copy = function.copy(result);
                copies.entry(result).or_default().push((place, copy));
                arrivals[place].push(Statement::bind(copy, statement.operation.clone()));
            }
            arrivals[places[0]].push(statement);
        }
        kept.reverse();
        function[label].statements = kept;
    }
    for (label, arrived) in function.labels().zip(arrivals.into_values()) {
        let statements = &mut function[label].statements;
        let has_arrived =
            |value: Value| arrived.iter().any(|it| it.result.map(Value::from) == Some(value));
        let caught = statements.first().and_then(traces::traced);
        let start = usize::from(caught.is_some_and(|exception| !has_arrived(exception)));
        statements.splice(start..start, arrived.into_iter().rev());
        if !copies.is_empty() {
            function[label].for_each_operand_mut(|value| {
                let mut copies =
                    value.variable().and_then(|it| copies.get(&it)).into_iter().flatten();
                if let Some(&(_, copy)) = copies.find(|it| dominators.dominates(it.0, label)) {
                    *value = copy.into();
                }
            });
        }
    }
}

fn is_movable(statement: &Statement, surroundings: Surroundings<'_>) -> bool {
    statement.result.is_some()
        && statement.operation.effects().is_repeatable(surroundings.rounding_varies)
}

struct Sinker<'a> {
    predecessors: &'a Predecessors,
    dominators: &'a Dominators,
    /// The children of each continuation in the dominator tree, in the order of their ranks.
    children: Lists<ContinuationId>,
    /// Equal for a continuation and one that it dominates only if no call or loop lies between.
    stretches: Table<ContinuationId, ContinuationId>,
    in_flight: Table<ContinuationId, bool>,
    /// The ranks of the continuations that use each variable, among the statements placed so far.
    uses: Table<Variable, SmallVec<[u32; 4]>>,
}

/// One statement on its way down.
struct Descent<'a> {
    function: &'a Function,
    operation: &'a Operation,
    origin: ContinuationId,
    places: Places,
    spare_copies: usize,
}

impl<'a> Sinker<'a> {
    fn new(
        function: &Function,
        predecessors: &'a Predecessors,
        dominators: &'a Dominators,
    ) -> Self {
        let mut children = Vec::new();
        let mut stretches: Table<_, _> = function.labels().collect();
        for label in function.labels() {
            let Some(parent) = dominators.parent(label) else { continue };
            children.push((parent, label));
            let stretch = stretches[parent];
            let continues = |source: ContinuationId| {
                source < label
                    && stretches[source] == stretch
                    && function[source].transfer.call().is_none()
            };
            if predecessors.of(label).all(continues) {
                stretches[label] = stretch;
            }
        }
        let children = Lists::group(stretches.len(), &children);
        let uses = Table::new(&function.variables, SmallVec::new());
        let in_flight = traces::in_flight(function);
        Self { predecessors, dominators, children, stretches, in_flight, uses }
    }

    fn note_use(&mut self, value: Value, label: ContinuationId) {
        if let Value::Variable(variable) = value {
            self.uses[variable].push(self.dominators.rank(label));
        }
    }

    /// Where the statement should be: at `origin` alone if it stays.
    fn places(
        &mut self,
        function: &Function,
        statement: &Statement,
        origin: ContinuationId,
    ) -> Places {
        let result = statement.result.expect("a statement that moves has a result");
        let mut uses = take(&mut self.uses[result]);
        uses.sort_unstable();
        let operation = &statement.operation;
        let mut descent = Descent {
            function,
            operation,
            origin,
            places: Places::new(),
            spare_copies: COPIES - 1,
        };
        self.descend(&mut descent, origin, &uses, DESCENT);
        descent.places
    }

    /// Places the statement for `uses`, all of which `start` dominates.
    fn descend(&self, descent: &mut Descent<'_>, start: ContinuationId, uses: &[u32], fuel: u32) {
        // A load frees no register by staying, so it goes as far as it can. Anything else moves
        // only to get off a path.
        let is_load = matches!(descent.operation, Operation::Load { .. });
        let is_quiet = traces::is_quiet(descent.operation);
        let may_stop = |label: ContinuationId| is_quiet || !self.in_flight[label];
        let (mut best, mut label) = (start, start);
        for fuel in (0..fuel).rev() {
            let Some(parts) = self.divide(label, uses, descent.spare_copies + 1) else { break };
            if !parts.iter().all(|&(child, _)| self.may_enter(descent, child)) {
                break;
            }
            let is_arm = |child| self.predecessors.only(child) == Some(label);
            let spares_a_path = parts.iter().all(|&(child, _)| is_arm(child))
                && has_other_arm(descent.function, label, &parts);
            if let [(child, _)] = parts[..] {
                label = child;
                best = if (is_load || spares_a_path) && may_stop(child) { child } else { best };
            } else if spares_a_path && parts.iter().all(|&(arm, _)| may_stop(arm)) {
                descent.spare_copies -= parts.len() - 1;
                return parts
                    .iter()
                    .for_each(|&(arm, uses)| self.descend(descent, arm, uses, fuel));
            } else {
                break;
            }
        }
        descent.places.push(best);
    }

    /// The uses under each child of `label`, unless `label` has one itself or too many children do.
    fn divide<'u>(
        &self,
        label: ContinuationId,
        mut uses: &'u [u32],
        most: usize,
    ) -> Option<SmallVec<[Share<'u>; COPIES]>> {
        let (children, mut parts) = (self.children.of(label), SmallVec::new());
        while let Some(&first) = uses.first() {
            let after = children.partition_point(|&child| self.dominators.rank(child) <= first);
            let child = children[after.checked_sub(1).filter(|_| parts.len() < most)?];
            let end = self.dominators.ranks_under(child).end;
            let (under, rest) = uses.split_at(uses.partition_point(|&rank| rank < end));
            parts.push((child, under));
            uses = rest;
        }
        (!parts.is_empty()).then_some(parts)
    }

    fn may_enter(&self, descent: &Descent<'_>, label: ContinuationId) -> bool {
        if self.predecessors.is_loop_header(label) {
            return false;
        } else if self.stretches[label] == self.stretches[descent.origin] {
            return true;
        }
        // A record keeps its fields alive anyway.
        let mut is_safe = true;
        if !matches!(descent.operation, Operation::Allocate { .. }) {
            descent.operation.for_each_operand(|value| is_safe &= self.is_live_at(value, label));
        }
        is_safe
    }

    /// Errs towards no. It looks at only a few uses, to keep the pass linear.
    fn is_live_at(&self, value: Value, label: ContinuationId) -> bool {
        const SAMPLE: usize = 32;
        let ranks = self.dominators.ranks_under(label);
        value.variable().is_none_or(|variable| {
            self.uses[variable].iter().rev().take(SAMPLE).any(|it| ranks.contains(it))
        })
    }
}

/// Whether the test that ends `label` has an arm, other than these, that is no failed check.
fn has_other_arm(function: &Function, label: ContinuationId, arms: &[Share<'_>]) -> bool {
    let is_other = |target: ContinuationId| {
        let is_failure = function[target].cold || function[target].is_bare_exit();
        !is_failure && arms.iter().all(|&(arm, _)| arm != target)
    };
    match function[label].transfer {
        Transfer::Branch { then, otherwise, .. } => is_other(then) || is_other(otherwise),
        Transfer::Switch { ref cases, default, .. } => {
            cases.iter().map(|&(_, target)| target).chain(default).any(is_other)
        }
        Transfer::Checked { next, .. } | Transfer::Call { next, .. } => is_other(next),
        _ => false,
    }
}

/// Asks leave to move a statement, and explains it.
fn permit(function: &Function, statement: &Statement, report: &mut Report) -> bool {
    if !matches!(statement.operation, Operation::Allocate { .. }) {
        return report.permits("other statements sunk", statement.span);
    }
    let is_permitted = report.permits("allocations sunk", statement.span);
    if let Some(result) = statement.result.filter(|_| is_permitted)
        && let Some(name) = function[result].name
    {
        report.remark(function[result].span, || {
            format!("`{name}` is allocated only on the paths that use it")
        });
    }
    is_permitted
}
