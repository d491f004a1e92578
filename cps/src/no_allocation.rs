//! Refuses a program in which a function that is marked `noalloc` can allocate.
//!
//! The check comes after all the optimisations, so a tuple that travels in registers or a closure
//! that has been inlined does not count. It follows known calls, and takes an unknown one to
//! allocate. A path that ends in a raise counts like any other. C is not looked into, nor is
//! what a signal or another thread does meanwhile.

use std::collections::VecDeque;

use flint_ir::{Diagnostic, Pass, Primitive, Report, Span};

use crate::{
    CallGraph, CallSite, Callee, Function, FunctionId, Operation, Program, RegionOperation,
    Representation, Statement, Table, Variable,
};

/// Checks the functions that are marked `noalloc`, and changes nothing.
#[derive(Clone, Copy, Debug)]
pub struct NoAllocation;

impl Pass<Program> for NoAllocation {
    fn name(&self) -> &'static str {
        "noalloc"
    }

    fn description(&self) -> &'static str {
        "fail if a function that is marked `noalloc` can allocate"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.require_closed(self.name())?;
        let marked = program.functions.iter().filter(|(_, function)| function.forbids_allocation);
        let marked: Vec<_> = marked.map(|(id, _)| id).collect();
        // A phrase builds what a whole program has as a constant, such as another phrase's exception.
        if marked.is_empty() || program.is_open {
            return Ok(());
        }
        // One search from all of them at once is linear, and finds the shortest chain of calls.
        let graph = CallGraph::new(program);
        let mut reached = Table::new(&program.functions, None);
        marked.iter().for_each(|&id| reached[id] = Some(Reached::Marked));
        let mut waiting = VecDeque::from(marked.clone());
        while let Some(id) = waiting.pop_front() {
            if let Some((site, what)) = first_allocation(&program[id]) {
                return Err(refusal(program, &reached, id, site, what));
            }
            for &call in graph.calls_in(id).iter().filter(|call| !is_poll(program, call)) {
                let Callee::Known(callee) = call.callee else {
                    let what = "calls a function that is not known, and so may allocate";
                    return Err(refusal(program, &reached, id, program[id][call.label].span, what));
                };
                if reached[callee].is_none() {
                    reached[callee] = Some(Reached::By(call));
                    waiting.push_back(callee);
                }
            }
        }
        for Function { name, span, .. } in marked.into_iter().map(|id| &program[id]) {
            report.remark(*span, || format!("`{name}` allocates nothing"));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Reached {
    Marked,
    By(CallSite),
}

fn is_poll(program: &Program, call: &CallSite) -> bool {
    program[call.caller][call.label].statements.iter().any(|statement| {
        matches!(
            statement.operation,
            Operation::Primitive { primitive: Primitive::ControlTakePending, .. }
        )
    })
}

/// The site of a function's first allocation, and what happens there.
fn first_allocation(function: &Function) -> Option<(Span, &'static str)> {
    function.continuations.values().find_map(|continuation| {
        let mut statements = continuation.statements.iter();
        statements.find_map(|it| Some((it.span.or(continuation.span), allocation(function, it)?)))
    })
}

fn allocation(function: &Function, statement: &Statement) -> Option<&'static str> {
    let is_traced = |result: Variable| function[result].representation == Representation::Traced;
    match statement.operation {
        Operation::Allocate { .. } => Some("allocates an object"),
        Operation::AllocateSequence { .. }
        | Operation::Region(RegionOperation::Sequence { .. }) => {
            Some("allocates an array, a vector or a string")
        }
        Operation::Primitive { primitive, .. } => match primitive {
            Primitive::ControlCapture | Primitive::ControlSuspend | Primitive::ControlAbandon => {
                Some("copies the stack to the heap")
            }
            Primitive::WeakGet => None,
            // What the runtime gives, it has made.
            _ => statement.result.is_some_and(is_traced).then_some("can allocate its result"),
        },
        _ => None,
    }
}

fn refusal(
    program: &Program,
    reached: &Table<FunctionId, Option<Reached>>,
    mut id: FunctionId,
    site: Span,
    what: &str,
) -> Diagnostic {
    let sources = &program.sources;
    // The allocation, and then each call that leads to it, whether or not it has been inlined.
    let mut frames: Vec<_> = sources.frames(site.or(program[id].span)).collect();
    while let Some(Reached::By(call)) = reached[id] {
        frames.extend(sources.frames(program[call.caller][call.label].span));
        id = call.caller;
    }
    let Function { name, span, .. } = program[id];
    let users = frames.iter().position(|frame| !sources.is_library(frame.span));
    let place = users.map_or(span, |index| frames[index].span);
    let message = format!("`{name}` is marked `noalloc`, but it can allocate");
    let mut error = Diagnostic::error(place, message).with_label(place, format!("this {what}"));
    for pair in frames.windows(2).rev() {
        if let (Some(callee), Some(at)) =
            (sources.reported_name(pair[0]), sources.locate(pair[1].span))
        {
            let caller = sources.reported_name(pair[1]).unwrap_or(name);
            error = error.with_note(format!("`{caller}` calls `{callee}` at {at}"));
        }
    }
    error
}
