//! Jump threading: an edge that already decides the test at a join goes straight to the outcome.
//!
//! ```text
//! before                                          after
//! k1: some = allocate {0: x}                      k1: .. x ..
//!     jump k3(some)                               k2: return (0)
//! k2: jump k3(#1)
//! k3(option):
//!     if option is immediate then k4 else k5
//! k4: return (0)
//! k5: y = select [option]
//!     .. y ..
//! ```
//!
//! This is what inlining leaves of `Int.compare`, of a function that returns an option, and of a
//! raise under a handler. The join's statements are copied into each edge that is decided, so the
//! join must be small. A loop's header is left alone, since a second way in would spoil the loop.

use flint_ir::{Diagnostic, Pass, Report};
use smallvec::SmallVec;

use super::fold::{Definitions, Folder, select_case};
use super::simplify::shrink;
use super::subgraph::{self, Subgraph};
use super::{Surroundings, each_function};
use crate::{
    ContinuationId, Dominators, Function, Predecessors, Program, Table, Test, Transfer, Value,
    Variable,
};

/// A round threads through one test. A constructor takes two, and a nested pattern more.
const ROUNDS: usize = 6;
/// The most variables that a join may bind. All of its statements are copied for each edge.
const JOIN_SIZE: usize = 16;
/// The most statements that threading may add for one join, unless it has only `FEW_STATEMENTS`.
const GROWTH: usize = 32;
const FEW_STATEMENTS: usize = 2;

/// Sends each jump whose arguments decide the test at its target straight to the outcome.
#[derive(Clone, Copy, Debug)]
pub struct Thread;

impl Pass<Program> for Thread {
    fn name(&self) -> &'static str {
        "thread"
    }

    fn description(&self) -> &'static str {
        "send each jump that decides the test at its target straight to the outcome"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, run)
    }
}

pub(super) fn run(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) {
    for _ in 0..ROUNDS {
        if !thread(function, surroundings, report) {
            break;
        }
        shrink(function, surroundings);
    }
}

/// A jump to a join, and the successor of the join that it is sure to go on to.
struct Shortcut {
    source: ContinuationId,
    join: ContinuationId,
    outcome: ContinuationId,
}

fn thread(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) -> bool {
    let predecessors = Predecessors::new(function);
    let mut joins = function.labels().filter(|&label| is_candidate(function, &predecessors, label));
    let Some(first) = joins.next() else { return false };
    let dominators = Dominators::new(&predecessors);
    let folder = Folder { function, definitions: &Definitions::new(function), surroundings };
    let mut is_chosen = Table::new(&function.continuations, false);
    let (mut shortcuts, mut subgraphs) = (Vec::new(), Vec::<Subgraph>::new());
    for join in std::iter::once(first).chain(joins) {
        // Sealing cannot take both in one round.
        if dominators.parent(join).is_some_and(|parent| is_chosen[parent]) {
            continue;
        }
        let decided = |source| {
            let outcome = outcome(folder, &predecessors, source, join)?;
            Some(Shortcut { source, join, outcome })
        };
        let mut found: Vec<_> = predecessors.of(join).filter_map(decided).collect();
        let statements = function[join].statements.len();
        let is_cheap = statements <= FEW_STATEMENTS || statements * found.len() <= GROWTH;
        found.retain(|_| is_cheap && report.permits("jumps threaded", function[join].span));
        if !found.is_empty() {
            explain(function, join, found.len(), report);
            is_chosen[join] = true;
            subgraphs.push(vec![join]);
            shortcuts.extend(found);
        }
    }
    if subgraphs.is_empty() {
        return false;
    }
    subgraph::seal(function, &mut subgraphs, &predecessors, &dominators);
    let mut stubs = Table::new(&function.continuations, None);
    for &stub in subgraphs.iter().flat_map(|subgraph| &subgraph[1..]) {
        function[stub].transfer.for_each_successor(|exit| stubs[exit] = Some(stub));
    }
    for shortcut in shortcuts {
        let stub = stubs[shortcut.outcome];
        take_shortcut(function, &shortcut, stub);
    }
    true
}

fn is_candidate(function: &Function, predecessors: &Predecessors, label: ContinuationId) -> bool {
    let join = &function[label];
    matches!(join.transfer, Transfer::Branch { .. } | Transfer::Switch { .. })
        && predecessors.of(label).len() > 1
        && !predecessors.is_loop_header(label)
        && join.parameters.len() + join.statements.len() <= JOIN_SIZE
}

/// The values that a join's variables have on one edge.
struct Renaming(SmallVec<[(Variable, Value); JOIN_SIZE]>);

impl Renaming {
    fn new(function: &Function, source: ContinuationId, join: ContinuationId) -> Self {
        let arguments = function[source].arguments().iter().copied();
        Self(function[join].parameters.iter().copied().zip(arguments).collect())
    }

    fn apply(&self, value: &mut Value) {
        if let Some(&(_, new)) = self.0.iter().find(|&&(old, _)| Value::from(old) == *value) {
            *value = new;
        }
    }
}

fn outcome(
    folder: Folder<'_>,
    predecessors: &Predecessors,
    source: ContinuationId,
    join: ContinuationId,
) -> Option<ContinuationId> {
    let function = folder.function;
    let mut renaming = Renaming::new(function, source, join);
    for statement in &function[join].statements {
        let Some(result) = statement.result else { continue };
        let mut operation = statement.operation.clone();
        operation.for_each_operand_mut(|value| renaming.apply(value));
        let value = folder.value(&operation, function[result].representation);
        renaming.0.extend(value.map(|value| (result, value)));
    }
    match function[join].transfer {
        Transfer::Branch { mut test, then, otherwise } => {
            match &mut test {
                Test::Compare(_, left, right) => {
                    [left, right].into_iter().for_each(|v| renaming.apply(v))
                }
                Test::IsImmediate(value) => renaming.apply(value),
            }
            let holds = folder.test(test).or_else(|| passed(function, predecessors, source, test));
            Some(if holds? { then } else { otherwise })
        }
        Transfer::Switch { mut scrutinee, key, ref cases, default } => {
            renaming.apply(&mut scrutinee);
            match select_case(cases, default, folder.key(scrutinee, key)?) {
                Transfer::Jump { target, .. } => Some(target),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The answer that the same test gave shortly before `label`.
fn passed(
    function: &Function,
    predecessors: &Predecessors,
    mut label: ContinuationId,
    wanted: Test,
) -> Option<bool> {
    const STEPS_BACK: usize = 4;
    for _ in 0..STEPS_BACK {
        let source = predecessors.only(label)?;
        if let Transfer::Branch { test, then, .. } = function[source].transfer
            && test == wanted
        {
            return Some(label == then);
        }
        label = source;
    }
    None
}

/// `stub` is the sealed join's way to the outcome, unless that is a bare exit.
fn take_shortcut(function: &mut Function, shortcut: &Shortcut, stub: Option<ContinuationId>) {
    let &Shortcut { source, join, outcome } = shortcut;
    let mut renaming = Renaming::new(function, source, join);
    for mut statement in function[join].statements.clone() {
        statement.operation.for_each_operand_mut(|value| renaming.apply(value));
        if let Some(result) = &mut statement.result {
            let copy = function.copy(*result);
            renaming.0.push((*result, copy.into()));
            *result = copy;
        }
        function[source].statements.push(statement);
    }
    let mut transfer = stub.map_or(Transfer::goto(outcome), |stub| function[stub].transfer.clone());
    transfer.for_each_operand_mut(|value| renaming.apply(value));
    function[source].transfer = transfer;
    function[source].span = function[join].span.or(function[source].span);
}

fn explain(function: &Function, join: ContinuationId, edges: usize, report: &mut Report) {
    let mut named = function[join].parameters.iter().map(|&parameter| function[parameter]);
    if let Some((name, span)) = named.find_map(|it| Some((it.name?, it.span))) {
        report.remark(span, || {
            format!("the test after `{name}` is skipped on the paths that decide it: {edges}")
        });
    }
}
