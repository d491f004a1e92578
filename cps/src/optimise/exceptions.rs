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

use flint_ir::{Diagnostic, Pass, Report};

use super::families::Families;
use super::simplify::shrink;
use super::{each_function_by_id, survey};
use crate::flow::Predecessors;
use crate::graph::{self, Lists};
use crate::{
    Callee, Continuation, ContinuationId, Function, FunctionId, Program, Representation, Test,
    Transfer, Value, Values, id, position,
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
        program.require_closed(self.name())?;
        let families = Families::new(program);
        let is_converted = choose(program, &families);
        let returns_exceptions =
            |callee| families.changeable(callee).is_some_and(|it| is_converted[position(it)]);
        each_function_by_id(program, report, |id, function, surroundings, report| {
            let is_converted = returns_exceptions(Callee::Known(id));
            if is_converted {
                report.count("functions that return exceptions");
                report.remark(function.span, || {
                    format!("`{}` returns its exceptions: a handler is close by", function.name)
                });
            }
            if convert(function, is_converted, returns_exceptions) {
                shrink(function, surroundings);
            }
        });

        let may_raise = raising_functions(program);
        each_function_by_id(program, report, |_, function, surroundings, report| {
            let mut is_changed = false;
            for continuation in function.continuations.values_mut() {
                if let Transfer::Call { call, handler, .. } = &mut continuation.transfer
                    && matches!(call.callee, Callee::Known(callee) if !may_raise[position(callee)])
                    && handler.take().is_some()
                {
                    report.count("handlers dropped");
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

/// How exceptions get out of one function, and where it catches them.
#[derive(Default)]
struct Summary {
    raises_on_purpose: bool,
    raises: bool,
    unguarded: Vec<FunctionId>,
    /// The callees under a handler, leaving out top-level code that runs only once, and handlers
    /// that only clean up and raise again.
    guarded: Vec<FunctionId>,
}

impl Summary {
    fn new(function: &Function) -> Self {
        let mut summary = Self::default();
        let predecessors = function.top_level.then(|| Predecessors::new(function));
        let mut may_repeat = !function.top_level;
        let doomed = function.doomed();
        for (label, continuation) in function.continuations.iter() {
            may_repeat |= predecessors.as_ref().is_some_and(|it| it.is_loop_header(label));
            let handler = match continuation.transfer {
                Transfer::Call { handler, .. } => handler,
                _ => None,
            };
            let is_guarded = handler.is_some();
            let recovers = handler.is_some_and(|handler| !doomed[position(handler)]);
            match continuation.transfer.call().map(|call| call.callee) {
                Some(Callee::Known(callee)) if !is_guarded => summary.unguarded.push(callee),
                Some(Callee::Known(callee)) if may_repeat && recovers => {
                    summary.guarded.push(callee)
                }
                Some(Callee::Unknown) if !is_guarded => summary.raises = true,
                _ => summary.raises |= matches!(continuation.transfer, Transfer::Raise(_)),
            }
            summary.raises_on_purpose |= raises_on_purpose(continuation);
        }
        summary
    }
}

/// Conversion to CPS marks a failed check as cold.
fn raises_on_purpose(continuation: &Continuation) -> bool {
    matches!(continuation.transfer, Transfer::Raise(_))
        && !(continuation.cold && continuation.is_bare_exit())
}

fn raising_functions(program: &Program) -> Vec<bool> {
    let summaries = survey(program, |_, function, _| Summary::new(function));
    let mut calls = Vec::new();
    for (summary, caller) in summaries.iter().zip(0..) {
        calls.extend(summary.unguarded.iter().map(|&callee| (caller, position(callee) as u32)));
    }
    let mut raises: Vec<_> = summaries.iter().map(|summary| summary.raises).collect();
    graph::mark_sources(&mut raises, &calls);
    raises
}

/// The families to convert.
fn choose(program: &Program, families: &Families) -> Vec<bool> {
    let summaries = survey(program, |_, function, _| (Summary::new(function), function.size()));
    let family = |function| Some(position(families.changeable(Callee::Known(function))?));
    let (mut raises, mut sizes) = (vec![false; summaries.len()], vec![0; summaries.len()]);
    let mut calls = Vec::new();
    for (function, (summary, size)) in summaries.iter().enumerate() {
        let Some(caller) = family(id(function)) else { continue };
        raises[caller] |= summary.raises_on_purpose;
        sizes[caller] += size;
        let callees = summary.unguarded.iter().copied().filter_map(family);
        calls.extend(callees.map(|callee| (caller as u32, callee as u32)));
    }
    graph::mark_sources(&mut raises, &calls);
    calls.retain(|&(_, callee)| raises[callee as usize]);
    let callees = Lists::group(summaries.len(), &calls);

    let (mut is_chosen, mut is_tried) = (vec![false; raises.len()], vec![false; raises.len()]);
    let mut last_reached_from = vec![None; raises.len()];
    let guarded = summaries.iter().flat_map(|(summary, _)| &summary.guarded);
    for root in guarded.copied().filter_map(family) {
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
            let callees = callees.of(member).iter().map(|&callee| callee as usize);
            reached.extend(callees.filter(|&it| last_reached_from[it].replace(root) != Some(root)));
            next += 1;
        }
        reached.into_iter().for_each(|member| is_chosen[member] = true);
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
        false => Transfer::Raise(exception),
    };
    let mut is_changed = is_converted;
    if is_converted {
        function.unshare_exits(raises_on_purpose);
        function.results.push(Representation::Traced);
    }
    for label in function.labels() {
        let is_on_purpose = raises_on_purpose(&function[label]);
        let mut transfer = take(&mut function[label].transfer);
        match &mut transfer {
            Transfer::Return(results) if is_converted => results.push(Value::UNIT),
            &mut Transfer::Raise(exception) if is_on_purpose => transfer = throw(exception),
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
