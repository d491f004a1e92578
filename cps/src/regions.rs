//! Puts temporaries that may be large in regions, which free them without the collector.
//!
//! ```text
//! before                               after
//!     table = sequence i64[n]              r = region.begin()
//!     call fill(table) to k1               table = sequence i64[n] in r
//! k1: best = load [table + 8]              call fill(table) to k1
//!     call build(best) to k2           k1: best = load [table + 8]
//! k2(list):                                region.end(r)
//!     call sum(list) to k3                 s = region.begin_total()
//! k3(total):                               call build(best) to k2
//!     return (total)                   k2(list): call sum(list) to k3
//!                                      k3(total): region.end_total(s)
//! ```
//!
//! A *plain* region has sequences that never leave their function, whatever happens around them. A
//! *total* one has all that is allocated while it lasts, and is for lists, trees and tables of rows. It
//! needs code that stores no pointer in an older object. In return no allocation changes, so a callee
//! needs no second version and a small object costs what it did.
//!
//! [`escape`] finds what points to what, in one pass over the call graph, and [`plan`] finds where
//! each region can end. A region never adds a handler or keeps a frame. If an exception or a tail call
//! leaves it, the caller ends it instead.

mod escape;
mod extent;
mod plan;

use std::cmp::Reverse;
use std::mem::take;

use flint_ir::{Diagnostic, Pass, Primitive, Report, Span};

use self::escape::Summaries;
use self::extent::Position;
use self::plan::{Member, Plan};
use crate::{
    CallGraph, CallSite, Callee, Function, FunctionId, Operation, Program, RegionKind,
    RegionOperation, Representation, Statement, Table, Transfer, Value, Variable, graph, parallel,
};

/// Finds the temporaries that may be large, and frees each when it dies.
#[derive(Clone, Copy, Debug)]
pub struct Regions;

impl Pass<Program> for Regions {
    fn name(&self) -> &'static str {
        "regions"
    }

    fn description(&self) -> &'static str {
        "free large temporaries as soon as they die, without the collector"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.prepare_to_move_code(self.name())?;
        // Another phrase of the top level may break nesting.
        if program.is_open {
            return Ok(());
        }
        let Features { unnested, has_exports } = Features::of(program);
        if let Some(site) = unnested {
            // The cause is mostly deep in the library, where nobody would see a remark.
            if report.wants_remarks() {
                let sites =
                    [site].into_iter().chain(program.functions.values().flat_map(Function::sites));
                let mut sites = sites.filter(|&it| program.sources.is_users(it));
                report.remark(program.sources.users_place(sites.next().unwrap_or(site)), || {
                    "no regions: the program may use continuations, threads, signal handlers or forks".into()
                });
            }
            return Ok(());
        }
        let calls = CallGraph::new(program);
        let summaries = Summaries::new(program, &calls, has_exports);
        let mut plans = parallel::survey(&program.functions, |id, function| {
            let has_known_callers =
                !calls.escapes(id) && calls.calls_of(id).iter().all(|call| !call.is_tail);
            plan::plan(id, function, &summaries, has_known_callers)
        });
        for id in plans.keys() {
            plans[id].submit(report);
        }
        if report.wants_remarks() {
            plan::explain(&plans, &program.sources, report);
        }
        let cleaning = calls_to_clean_after(program.main, &calls, &plans);
        parallel::for_each(&mut program.functions, |id, function| {
            rewrite(function, &plans[id], &cleaning[id]);
        });
        Ok(())
    }
}

/// What a program does that bears on all its regions.
#[derive(Default)]
struct Features {
    /// The site of something that [breaks nesting](breaks_nesting).
    unnested: Option<Span>,
    /// Whether C can call it.
    has_exports: bool,
}

impl Features {
    fn of(program: &Program) -> Self {
        let each = parallel::survey(&program.functions, |_, function| {
            let mut features = Self::default();
            for statement in function.continuations.values().flat_map(|it| &it.statements) {
                if let Operation::Primitive { primitive, .. } = statement.operation {
                    let site = breaks_nesting(primitive).then_some(statement.span);
                    features.unnested = features.unnested.or(site);
                    features.has_exports |= primitive == Primitive::ForeignExport;
                }
            }
            features
        });
        let unnested = each.values().find_map(|it| it.unnested);
        // The program also answers for any code that it can call and does not contain.
        let unnested = unnested.or_else(|| program.reenters().then_some(Span::NONE));
        Self { unnested, has_exports: each.values().any(|it| it.has_exports) }
    }
}

/// Regions need every call to end once, and before its caller goes on. A program that has any primitive
/// which may break that has none.
fn breaks_nesting(primitive: Primitive) -> bool {
    use Primitive::{ControlAbandon, ControlCapture, ControlResume, ControlSuspend, ForkOffer};
    matches!(
        primitive,
        ControlCapture | ControlSuspend | ControlResume | ControlAbandon | ForkOffer
    )
}

/// A call that gets a region of its own, whose end is that of the regions which the callee has left.
#[derive(Clone, Copy)]
struct Cleaning {
    call: CallSite,
    /// Whether it may leave one when it returns, and not only when it raises.
    on_return: bool,
}

fn calls_to_clean_after(
    main: FunctionId,
    calls: &CallGraph,
    plans: &Table<FunctionId, Plan>,
) -> Table<FunctionId, Vec<Cleaning>> {
    let mut leaves: Table<FunctionId, bool> = plans.values().map(Plan::has_plain_region).collect();
    let passes_on = |call: &&CallSite| call.handler.is_none();
    let spread = |leaves: &mut Table<FunctionId, bool>| {
        graph::mark_sources(leaves, |callee| {
            calls.calls_of(callee).iter().filter(passes_on).map(|call| call.caller)
        });
    };
    spread(&mut leaves);
    let unknown_leaves =
        leaves.iter().any(|(id, &leaves)| leaves && id != main && calls.escapes(id));
    if unknown_leaves {
        for id in leaves.keys() {
            let mut passing = calls.calls_in(id).iter().filter(passes_on);
            leaves[id] |= passing.any(|call| call.callee == Callee::Unknown);
        }
        spread(&mut leaves);
    }
    let cleaning = |&call: &CallSite| {
        let callee = call.callee.known();
        let on_return = callee.is_some_and(|callee| plans[callee].hands_over());
        let on_raise = call.handler.is_some() && callee.map_or(unknown_leaves, |it| leaves[it]);
        (on_return || on_raise).then_some(Cleaning { call, on_return })
    };
    plans.keys().map(|id| calls.calls_in(id).iter().filter_map(cleaning).collect()).collect()
}

/// The order of the statements that are added at one position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// A total region frees nothing while a sequence that was born in it is in a plain one.
    EndPlain,
    /// The newest region, which has the last variable, ends first.
    EndTotal(Reverse<Variable>),
    BeginPlain,
    Adopt,
    /// These regions do not count on having what is adopted there.
    BeginTotal,
    BeginCleaning,
}

fn rewrite(function: &mut Function, plan: &Plan, cleaning: &[Cleaning]) {
    let mut added = Vec::new();
    let mut add = |function: &mut Function, kind, turn, begin: Position, ends: &[Position]| {
        let region = function.temporary(Representation::INT);
        let operation = Operation::Region(RegionOperation::Begin(kind));
        added.push((begin, turn, Statement::bind(region, operation)));
        let turn = if kind == RegionKind::Plain {
            Turn::EndPlain
        } else {
            Turn::EndTotal(Reverse(region))
        };
        let operation = Operation::Region(RegionOperation::End { kind, region: region.into() });
        added.extend(ends.iter().map(|&end| (end, turn, Statement::effect(operation.clone()))));
        Value::from(region)
    };
    for &Cleaning { call, on_return } in cleaning {
        let Transfer::Call { next, handler, .. } = function[call.label].transfer else {
            unreachable!("only a call that comes back is cleaned after");
        };
        let ends = handler.into_iter().chain(on_return.then_some(next));
        let ends: Vec<_> = ends.map(|label| Position::before(label, 0)).collect();
        add(
            function,
            RegionKind::Plain,
            Turn::BeginCleaning,
            Position::of_transfer(function, call.label),
            &ends,
        );
    }
    let add_planned = |planned: &plan::Region| {
        let turn =
            if planned.kind == RegionKind::Plain { Turn::BeginPlain } else { Turn::BeginTotal };
        add(function, planned.kind, turn, planned.begin, &Vec::from_iter(planned.ends()))
    };
    let regions: Vec<_> = plan.regions.iter().map(add_planned).collect();
    for (planned, region) in plan.regions.iter().zip(regions) {
        for &Member { position, adopted } in &planned.members {
            if let Some(result) = adopted {
                let operation = RegionOperation::Adopt { region, value: result.into() };
                added.push((
                    position,
                    Turn::Adopt,
                    Statement::effect(Operation::Region(operation)),
                ));
                continue;
            }
            let operation = &mut function[position.label].statements[position.index()].operation;
            let Operation::AllocateSequence { element, length } = *operation else {
                unreachable!("a member that is not adopted is allocated");
            };
            *operation = Operation::Region(RegionOperation::Sequence { region, element, length });
        }
    }

    added.sort_by_key(|&(position, turn, _)| (position, turn));
    for group in added.chunk_by(|one, other| one.0.label == other.0.label) {
        let statements = &mut function[group[0].0.label].statements;
        let (mut old, mut done) = (take(statements).into_iter(), 0);
        for (position, _, statement) in group {
            statements.extend(old.by_ref().take(position.index() - done));
            statements.push(statement.clone());
            done = position.index();
        }
        statements.extend(old);
    }
}
