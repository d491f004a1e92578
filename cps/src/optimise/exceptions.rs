//! Turns exceptions that are caught close by into results, and drops handlers that cannot run.
//!
//! ```text
//! before                                   after
//! function first(list) -> i64              function first(list) -> i64, word
//!     .. raise @Empty                          .. return (0, @Empty)
//!     .. return (x)                            .. return (x, #1)
//!
//!     call first(l) to k1 handler k2           call first(l) to k3
//!                                          k3(x, raised):
//!                                              if raised is immediate then k1' else k2'
//! ```
//!
//! A raise is a jump past some frames, after which the processor's record of return addresses is
//! out of step, and it mispredicts the return of every frame that is left. A program that
//! backtracks by raising pays for that all the time, whereas testing a result is nearly free.
//!
//! We start from each call under a handler, and take the [families](super::families) through which
//! a `raise` of the program's own can get there. If they are small in all, the handler is close by,
//! and they are converted. Failed checks are rare, and remain raises; if none can happen, the call
//! no longer needs its handler.

use std::mem::{replace, take};

use flint_ir::{Diagnostic, Pass, Primitive, Report};

use super::families::Families;
use super::simplify::shrink;
use super::{each_function_by_id, survey};
use crate::graph::{self, Lists};
use crate::{
    CallGraph, CallSite, Callee, Continuation, ContinuationId, Function, FunctionId, Predecessors,
    Program, Representation, Table, Test, Transfer, Value, Values,
};

/// The most statements and transfers that are converted for the sake of one handler.
const NEARBY: usize = 600;

/// Returns the exceptions that are caught close by, and drops handlers that cannot run.
#[derive(Clone, Copy, Debug)]
pub struct Exceptions;

impl Pass<Program> for Exceptions {
    fn name(&self) -> &'static str {
        "exceptions"
    }

    fn description(&self) -> &'static str {
        "return the exceptions that are caught close by, and drop handlers that cannot run"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.prepare_to_move_code(self.name())?;
        let graph = CallGraph::new(program);
        let families = Families::new(program, &graph);
        let marks_raises = program.traces_exceptions();
        // A return to a frame in the heap overwrites the frames that a backtrace is made from.
        let moves_frames = || program.reenters() || program.applies(Primitive::ControlSuspend);
        let is_converted = match marks_raises && moves_frames() {
            true => Table::new(&program.functions, false),
            false => choose(program, &graph, &families, report),
        };
        let returns_exceptions =
            |callee| families.changeable(callee).is_some_and(|it| is_converted[it]);
        each_function_by_id(program, report, |id, function, surroundings, report| {
            let is_converted = returns_exceptions(Callee::Known(id));
            if is_converted {
                function.open_raises(raises_on_purpose, marks_raises);
                report.count("functions that return exceptions");
                report.remark(function.span, || {
                    format!("`{}` returns its exceptions: a handler is close by", function.name)
                });
            }
            if convert(function, is_converted, returns_exceptions) {
                shrink(function, surroundings);
            }
        });

        let may_raise = CallGraph::new(program).raising_functions(program);
        each_function_by_id(program, report, |_, function, surroundings, report| {
            let mut is_changed = false;
            for continuation in function.continuations.values_mut() {
                if let Transfer::Call { call, handler, .. } = &mut continuation.transfer
                    && matches!(call.callee, Callee::Known(callee) if !may_raise[callee])
                    && handler.is_some()
                    && report.permits("handlers dropped", continuation.span)
                {
                    *handler = None;
                    is_changed = true;
                }
            }
            if is_changed {
                shrink(function, surroundings);
            }
        });
        Ok(())
    }
}

/// The callees under a handler, leaving out top-level code that runs only once, and handlers that
/// only clean up and raise again.
fn guarded_callees(function: &Function, calls: &[CallSite]) -> Vec<FunctionId> {
    if calls.iter().all(|call| call.handler.is_none()) {
        return Vec::new();
    }
    let repeats_from = if function.top_level {
        let predecessors = Predecessors::new(function);
        function.labels().find(|&label| predecessors.is_loop_header(label))
    } else {
        Some(Function::ENTRY)
    };
    let doomed = function.doomed();
    let is_worthy = |call: &&CallSite| {
        let recovers = call.handler.is_some_and(|handler| !doomed[handler]);
        recovers && repeats_from.is_some_and(|first| first <= call.label)
    };
    calls.iter().filter(is_worthy).filter_map(|call| call.callee.known()).collect()
}

/// Conversion to CPS marks a failed check as cold.
fn raises_on_purpose(continuation: &Continuation) -> bool {
    continuation.transfer.raised().is_some() && !(continuation.cold && continuation.is_bare_exit())
}

/// The families to convert.
fn choose(
    program: &Program,
    graph: &CallGraph,
    families: &Families,
    report: &mut Report,
) -> Table<FunctionId, bool> {
    let family = |function| families.changeable(Callee::Known(function));
    let mut raises = Table::new(&program.functions, false);
    let mut sizes = Table::new(&program.functions, 0);
    // Each family that is called under no handler, with the family that calls it.
    let mut calls = Vec::new();
    for (id, function) in program.functions.iter() {
        let Some(caller) = family(id) else { continue };
        raises[caller] |= function.continuations.values().any(raises_on_purpose);
        sizes[caller] += function.size();
        let unguarded = graph.calls_in(id).iter().filter(|call| call.handler.is_none());
        calls.extend(unguarded.filter_map(|it| Some((families.changeable(it.callee)?, caller))));
    }
    let callers = Lists::group(raises.len(), &calls);
    graph::mark_sources(&mut raises, |callee| callers.of(callee).iter().copied());
    let raising = calls.iter().filter(|&&(callee, _)| raises[callee]);
    let raising: Vec<_> = raising.map(|&(callee, caller)| (caller, callee)).collect();
    let callees = Lists::group(raises.len(), &raising);

    let [mut is_chosen, mut is_tried] = [(); 2].map(|()| Table::new(&program.functions, false));
    let mut last_reached_from = Table::new(&program.functions, None);
    let guarded = survey(program, |id, function, _| guarded_callees(function, graph.calls_in(id)));
    for root in guarded.into_values().flatten().filter_map(family) {
        if !raises[root] || replace(&mut is_tried[root], true) {
            continue;
        }
        let (mut reached, mut next, mut size) = (vec![root], 0, 0);
        last_reached_from[root] = Some(root);
        while let Some(&member) = reached.get(next) {
            size += sizes[member];
            if size > NEARBY {
                reached.clear();
                break;
            }
            let callees = callees.of(member).iter().copied();
            reached.extend(callees.filter(|&it| last_reached_from[it].replace(root) != Some(root)));
            next += 1;
        }
        for member in reached {
            is_chosen[member] = is_chosen[member]
                || report.permits("families that return exceptions", program[member].span);
        }
    }
    is_chosen
}

/// Returns whether anything has changed.
fn convert(
    function: &mut Function,
    is_converted: bool,
    returns_exceptions: impl Fn(Callee) -> bool,
) -> bool {
    let blanks: Values = function.results.iter().map(|&held| Value::blank(held)).collect();
    let throw = |exception| match is_converted {
        true => Transfer::Return(blanks.iter().copied().chain([exception]).collect()),
        false => Transfer::Reraise(exception),
    };
    let mut is_changed = is_converted;
    if is_converted {
        function.results.push(Representation::Traced);
    }
    for label in function.labels() {
        let mut transfer = take(&mut function[label].transfer);
        match &mut transfer {
            Transfer::Return(results) if is_converted => results.push(Value::UNIT),
            &mut Transfer::Reraise(exception) => transfer = throw(exception),
            Transfer::Call { call, next, handler } if returns_exceptions(call.callee) => {
                let caught = *handler;
                *handler = handler.map(|handler| function.stub_before(handler));
                *next = receive(function, *next, |exception| match caught {
                    Some(target) => {
                        Transfer::Jump { target, arguments: smallvec::smallvec![exception] }
                    }
                    None => throw(exception),
                });
                is_changed = true;
            }
            _ => {}
        }
        function[label].transfer = transfer;
    }
    is_changed
}

/// A continuation that receives the results and an exception, which is never an immediate.
fn receive(
    function: &mut Function,
    next: ContinuationId,
    on_exception: impl FnOnce(Value) -> Transfer,
) -> ContinuationId {
    let landing = function.stub_before(next);
    let raised = function.temporary(Representation::Traced);
    function[landing].parameters.push(raised);
    let [then, otherwise] = [(); 2].map(|()| function.continuation(&[]));
    let test = Transfer::Branch { test: Test::IsImmediate(raised.into()), then, otherwise };
    function[then].transfer = replace(&mut function[landing].transfer, test);
    function[otherwise].transfer = on_exception(raised.into());
    function[otherwise].cold = true;
    landing
}
