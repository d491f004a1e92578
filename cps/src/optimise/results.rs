//! Returns a fresh record, or an option of one, as its fields.
//!
//! ```text
//! before                                   after
//! function find(..) -> word                function find(..) -> word, i64
//!     .. return (#1)                           .. return (#1, 0)
//!     .. some = allocate {0: x}                .. return (#0, x)
//!        return (some)
//!
//!     call find(..) to k1                      call find(..) to k1
//! k1(found): ..                            k1(marker, x):
//!                                              if marker is immediate then k2 else k3
//!                                          k2: jump k4(marker)
//!                                          k3: some = allocate {0: x}
//!                                              jump k4(some)
//!                                          k4(found): ..
//! ```
//!
//! The allocation only moves, from the callee to the caller. There the next test of the result
//! threads through the join, and the record is left with no use.
//!
//! A [family](super::families) qualifies if all it returns is immediates and records of one layout,
//! each made just to be returned, and if most of its callers only take the result apart. One that
//! needs its own results whole, as `map` does, has nothing to gain.

mod events;

use std::mem::take;

use flint_abi::REGISTER_BUDGET;
use flint_ir::{Diagnostic, Pass, Report};
use smallvec::SmallVec;

use self::events::{Event, events};
use super::blueprint::{Blueprint, IS_RECORD};
use super::families::Families;
use super::simplify::shrink;
use super::{each_function_by_id, survey};
use crate::{
    CallGraph, Callee, ContinuationId, Function, FunctionId, Program, Representation, Statement,
    Table, Test, Transfer, Value, Values, Variable,
};

/// One register is left for the result that `exceptions` may add.
const MOST_RESULTS: usize = REGISTER_BUDGET - 1;

/// Returns fresh records and options as their fields.
#[derive(Clone, Copy, Debug)]
pub struct Results;

impl Pass<Program> for Results {
    fn name(&self) -> &'static str {
        "results"
    }

    fn description(&self) -> &'static str {
        "return fresh records and options as their fields"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.prepare_to_move_code(self.name())?;
        let families = Families::new(program, &CallGraph::new(program));
        let plans = decide(program, &families, report);
        let plan_of = |callee| plans[families.changeable(callee)?].as_ref();
        each_function_by_id(program, report, |id, function, surroundings, _| {
            let own = plan_of(Callee::Known(id));
            let mut is_changed = own.is_some();
            for label in function.labels() {
                match (&function[label].transfer, own) {
                    (Transfer::Return(_), Some(plan)) => plan.give(function, label),
                    (&Transfer::Call { ref call, next, .. }, _) => {
                        let Some(plan) = plan_of(call.callee) else { continue };
                        let landing = plan.receive(function, next);
                        if let Transfer::Call { next, .. } = &mut function[label].transfer {
                            *next = landing;
                        }
                        is_changed = true;
                    }
                    _ => {}
                }
            }
            if let Some(plan) = own {
                function.results.remove(plan.index);
                function.results.insert_many(plan.index, plan.parts());
            }
            if is_changed {
                shrink(function, surroundings);
            }
        });
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Tally {
    blueprint: Option<Blueprint>,
    gives_immediate: bool,
    gives_fresh: bool,
    gives_static: bool,
    is_spoiled: bool,
    taken_apart: usize,
    needed_whole: usize,
}

/// How one result of a family is returned from now on.
struct Plan {
    index: usize,
    blueprint: Blueprint,
    has_marker: bool,
}

fn decide(
    program: &Program,
    families: &Families,
    report: &mut Report,
) -> Table<FunctionId, Option<Plan>> {
    let events = survey(program, |id, function, around| events(id, function, around, families));
    let mut tallies = Table::new(&program.functions, Vec::new());
    for (family, index, event) in events.into_values().flatten() {
        tallies[family].resize(program[family].results.len(), Tally::default());
        tallies[family][index].add(event);
    }
    let plans = program.functions.values().zip(tallies.into_values()).map(|(function, tallies)| {
        let plan = |(index, tally): (usize, Tally)| {
            let pays = tally.pays();
            let plan =
                Plan { index, blueprint: tally.blueprint?, has_marker: tally.gives_immediate };
            (pays && function.results.len() - 1 + plan.parts().count() <= MOST_RESULTS)
                .then_some(plan)
        };
        let plan = tallies.into_iter().enumerate().find_map(plan);
        let plan = plan.filter(|_| report.permits("results unboxed", function.span))?;
        report.remark(function.span, || {
            format!(
                "`{}` returns the fields of its result, and leaves the box to its callers",
                function.name
            )
        });
        Some(plan)
    });
    plans.collect()
}

impl Tally {
    fn add(&mut self, event: Event) {
        match event {
            Event::GivesImmediate => self.gives_immediate = true,
            Event::GivesFresh(blueprint) => {
                self.gives_fresh = true;
                self.expect(blueprint);
            }
            Event::GivesStatic(blueprint) => {
                self.gives_static = true;
                self.expect(blueprint);
            }
            Event::GivesOther | Event::NeedsWhole { is_in_family: true } => self.is_spoiled = true,
            Event::TakesApart => self.taken_apart += 1,
            Event::NeedsWhole { .. } => self.needed_whole += 1,
        }
    }

    fn expect(&mut self, blueprint: Blueprint) {
        self.is_spoiled |= self.blueprint.as_ref().is_some_and(|first| *first != blueprint);
        self.blueprint = Some(blueprint);
    }

    fn pays(&self) -> bool {
        let adds_allocation = self.gives_static && self.needed_whole > 0;
        let gains = self.gives_fresh && self.taken_apart >= self.needed_whole.max(1);
        gains && !self.is_spoiled && !adds_allocation
    }
}

impl Plan {
    fn parts(&self) -> impl Iterator<Item = Representation> {
        self.has_marker.then_some(Representation::Traced).into_iter().chain(self.blueprint.fields())
    }

    /// Rewrites the return that ends `label`. The test that it adds folds, as do the loads.
    fn give(&self, function: &mut Function, label: ContinuationId) {
        let Transfer::Return(results) = take(&mut function[label].transfer) else {
            unreachable!("only a return gives results");
        };
        let whole = results[self.index];
        let with = |parts: Values| {
            let mut results = results.clone();
            results.remove(self.index);
            results.insert_many(self.index, parts);
            Transfer::Return(results)
        };
        let (mut record, mut parts) = (label, Values::new());
        if self.has_marker {
            let [then, otherwise] = [(); 2].map(|()| function.continuation(&[]));
            function[label].transfer =
                Transfer::Branch { test: Test::IsImmediate(whole), then, otherwise };
            let blanks = self.blueprint.fields().map(Value::blank);
            function[then].transfer = with([whole].into_iter().chain(blanks).collect());
            record = otherwise;
            parts.push(IS_RECORD);
        }
        self.blueprint.take_apart(function, record, whole, &mut parts);
        function[record].transfer = with(parts);
    }

    /// A continuation that receives the new results, and passes the old ones to `next`.
    fn receive(&self, function: &mut Function, next: ContinuationId) -> ContinuationId {
        let landing = function.stub_before(next);
        let whole = function[landing].parameters.remove(self.index);
        let parts: SmallVec<[Variable; 8]> =
            self.parts().map(|it| function.temporary(it)).collect();
        function[landing].parameters.insert_many(self.index, parts.iter().copied());
        let mut record = landing;
        if self.has_marker {
            let [then, otherwise] = [(); 2].map(|()| function.continuation(&[]));
            let test = Test::IsImmediate(parts[0].into());
            function[otherwise].transfer = std::mem::replace(
                &mut function[landing].transfer,
                Transfer::Branch { test, then, otherwise },
            );
            function[then].transfer = function[otherwise].transfer.clone();
            function[then].arguments_mut()[self.index] = parts[0].into();
            record = otherwise;
        }
        let allocation = self.blueprint.allocate(&parts[usize::from(self.has_marker)..]);
        function[record].statements.push(Statement::bind(whole, allocation));
        landing
    }
}
