//! Spares a branching recursion most of its calls.
//!
//! ```text
//! before                                   after
//! function size(t)                         function size(t)
//!     if t is immediate then k1 else k2        if t is immediate then k1 else k2
//! k1: return (0)                           k1: return (0)
//! k2: l = select [t]                       k2: l = select [t]
//!     call size(l) to k3                       if l is immediate then k4 else k5
//! k3(n): ..                                k4: jump k3(0)
//!                                          k5: call size(l) to k3
//!                                          k3(n): ..
//! ```
//!
//! If one call of a function makes several of itself, at least half of all its calls are leaves, and
//! a leaf is often cheaper than the call and the spills around it. So each recursive call gets a
//! *shortcut*: a copy of the function's quick ways to return, with the call itself on every other
//! path. A shortcut has no effects, so the call can start again from the beginning. Before that, a
//! very small function takes in one copy of itself at each call, which halves the depth.
//!
//! A recursion that makes one call at a time has only one leaf, and is left alone.

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};

use super::calls::merge;
use super::simplify::shrink;
use super::{each_function_with, redundancy, survey, thread};
use crate::{
    Call, Callee, Continuation, ContinuationId, Function, FunctionId, Operation, Program,
    Representation, Statement, Table, Transfer, Value,
};

/// The most statements and transfers in the copies that a function takes in of itself.
const WHOLE_COPIES: usize = 48;
/// The most in all the shortcuts of a function.
const SHORTCUTS: usize = 64;
/// The most transfers and operations, other than loads, on a way to return that counts as quick.
const QUICK: usize = 4;
/// The calls of a larger function are a small part of its work.
const LARGEST: usize = 300;

/// Copies the base cases of a branching recursion, or all of a small one, to its recursive calls.
#[derive(Clone, Copy, Debug)]
pub struct Unfold;

impl Pass<Program> for Unfold {
    fn name(&self) -> &'static str {
        "unfold"
    }

    fn description(&self) -> &'static str {
        "copy the base cases of a branching recursion to its recursive calls"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.require_closed(self.name())?;
        let mut plans = survey(program, |id, function, _| Plan::new(id, function));
        let marks_raises = plans.values().any(Option::is_some) && program.traces_exceptions();
        for (id, function) in program.functions.iter_mut() {
            plans[id].take_if(|_| !report.permits("recursions unfolded", function.span));
            let Some(plan) = &plans[id] else { continue };
            report.remark(function.span, || {
                let what = if plan.whole.is_some() { "its body" } else { "its base cases" };
                format!("`{}` has {what} copied to its recursive calls", function.name)
            });
            for (original, is_shortcut) in [(&plan.whole, false), (&plan.shortcut, true)] {
                let Some(original) = original else { continue };
                for label in recursive_calls(id, function) {
                    let (mut copy, site) = (original.clone(), function[label].span);
                    copy.relocate(site, &mut program.sources);
                    // What is left of the call is the same call, and no frame deeper.
                    for call in recursive_calls(id, &copy).into_iter().filter(|_| is_shortcut) {
                        copy[call].span = site;
                    }
                    merge(function, label, copy, marks_raises);
                }
            }
        }
        each_function_with(program, report, plans, |function, plan, surroundings, report| {
            if plan.is_some() {
                shrink(function, surroundings);
                thread::run(function, surroundings, report);
                redundancy::remove(function, surroundings, report);
            }
        });
        Ok(())
    }
}

/// What is merged at the recursive calls of a function, in this order.
struct Plan {
    whole: Option<Function>,
    shortcut: Option<Function>,
}

impl Plan {
    fn new(id: FunctionId, function: &Function) -> Option<Box<Self>> {
        let (size, recurses) =
            (function.size(), function.continuations.values().any(|it| calls_itself(id, it)));
        if !recurses || size > LARGEST || function.stays_apart || !branches(id, function) {
            return None;
        }
        let calls = Some(recursive_calls(id, function).len()).filter(|&calls| calls > 0)?;
        // A loop inside a copy would have the values of both levels to spill.
        let has_loop = function.labels().any(|label| goes_back(function, label));
        let whole = (!has_loop && calls * size <= WHOLE_COPIES).then(|| function.clone());
        let calls = if whole.is_some() { calls * calls } else { calls };
        let shortcut = shortcut(id, function).filter(|it| calls * it.size() <= SHORTCUTS);
        (whole.is_some() || shortcut.is_some()).then(|| Box::new(Self { whole, shortcut }))
    }
}

fn calls_itself(id: FunctionId, continuation: &Continuation) -> bool {
    continuation.transfer.call().is_some_and(|call| call.callee == Callee::Known(id))
}

/// But for those that only an exception leads to.
fn recursive_calls(id: FunctionId, function: &Function) -> Vec<ContinuationId> {
    let mut is_usual = Table::new(&function.continuations, false);
    let mut pending = vec![Function::ENTRY];
    while let Some(label) = pending.pop() {
        match &function[label].transfer {
            _ if std::mem::replace(&mut is_usual[label], true) => {}
            &Transfer::Call { next, .. } => pending.push(next),
            transfer => transfer.for_each_successor(|next| pending.push(next)),
        }
    }
    function.labels().filter(|&it| is_usual[it] && calls_itself(id, &function[it])).collect()
}

fn goes_back(function: &Function, label: ContinuationId) -> bool {
    matches!(function[label].transfer, Transfer::Jump { target, .. } if target <= label)
}

/// Whether a recursive call can be followed by another, or by the next round of a loop.
fn branches(id: FunctionId, function: &Function) -> bool {
    let mut follows_call = Table::new(&function.continuations, false);
    function.continuations.iter().any(|(label, continuation)| {
        let (follows, calls) = (follows_call[label], calls_itself(id, continuation));
        continuation.transfer.for_each_successor(|next| follows_call[next] |= follows || calls);
        follows && (calls || goes_back(function, label))
    })
}

/// A function that means the same: it takes the quick ways to return itself, or else calls `id`.
fn shortcut(id: FunctionId, function: &Function) -> Option<Function> {
    let is_quick = quick_continuations(function);
    if !is_quick[Function::ENTRY] {
        return None;
    }
    let mut copy = function.clone();
    let call = Call {
        callee: Callee::Known(id),
        closure: function.closure.map(Value::from),
        arguments: function.parameters().iter().map(|&parameter| parameter.into()).collect(),
    };
    let restart = copy.continuation(&[]);
    copy[restart].transfer = Transfer::TailCall(Box::new(call));
    for label in function.labels().filter(|&label| is_quick[label]) {
        let mut transfer = take(&mut copy[label].transfer);
        transfer.for_each_successor_mut(|target| {
            if *target <= label || !is_quick[*target] {
                *target = copy.stub_before(*target);
                copy[*target].transfer = Transfer::goto(restart);
            }
        });
        copy[label].transfer = transfer;
    }
    copy.reorder();
    copy.compact_variables();
    Some(copy)
}

/// The continuations on the paths from the entry to a return that cost at most [`QUICK`].
fn quick_continuations(function: &Function) -> Table<ContinuationId, bool> {
    const SLOW: usize = QUICK + 1;
    let costs: Table<ContinuationId, _> =
        function.continuations.values().map(|it| cost(function, it).unwrap_or(SLOW)).collect();
    // The least cost up to each continuation, and from its start on.
    let [mut before, mut after] = [(); 2].map(|()| Table::new(&function.continuations, SLOW));
    before[Function::ENTRY] = 0;
    for label in function.labels() {
        let spent = before[label] + costs[label];
        function[label].transfer.for_each_successor(|next| before[next] = before[next].min(spent));
    }
    for label in function.labels().rev() {
        let transfer = &function[label].transfer;
        let mut rest = if matches!(transfer, Transfer::Return(_)) { 0 } else { SLOW };
        transfer.for_each_successor(|next| rest = rest.min(after[next]));
        after[label] = costs[label] + rest;
    }
    function.labels().map(|label| before[label] + after[label] <= QUICK).collect()
}

/// The cost of a continuation, if it is short inline code that may run twice.
fn cost(function: &Function, continuation: &Continuation) -> Option<usize> {
    let of_statement = |Statement { result, operation, .. }: &Statement| match operation {
        Operation::Load { .. } | Operation::Cast(_) | Operation::Sibling { .. } => Some(0),
        Operation::Allocate { .. } => Some(1),
        Operation::Primitive { .. } => (operation.effects().is_droppable()
            && function[(*result)?].representation != Representation::Traced)
            .then_some(1),
        _ => None,
    };
    let of_transfer = match &continuation.transfer {
        Transfer::Jump { .. } => 0,
        Transfer::Branch { .. } | Transfer::Checked { .. } | Transfer::Return(_) => 1,
        Transfer::Switch { cases, .. } => cases.len().min(3),
        _ => return None,
    };
    let statements: Option<usize> = continuation.statements.iter().map(of_statement).sum();
    statements.map(|cost| cost + of_transfer).filter(|_| !continuation.cold)
}
