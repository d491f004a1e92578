//! Makes calls direct, and merges small or once-called functions into their callers.
//!
//! ```text
//! before                                   after
//!     f = allocate {0: &add, 8: n}             y = add(x, n)
//!     call ?(x) with f to k1                   ..
//! k1(y): ..
//!
//! function add(x) closure c
//!     n = select [c + 8]
//!     y = add(x, n)
//!     return (y)
//! ```
//!
//! The inliner on the lambda IR has made the real decisions. This takes what has come to light
//! since: closures that are now constants, wrappers that later passes have left, and functions that
//! have lost all their callers but one. A callee's return and exception continuations become those
//! of the call, so merging is also contification.
//!
//! Bodies are copied as they were before the pass, so it goes one level deep and always ends.

use std::mem::take;

use flint_ir::{Diagnostic, Pass, Report};
use smallvec::SmallVec;

use super::fold::{Definitions, Folder};
use super::simplify::shrink;
use super::{Surroundings, each_function_by_id, each_function_with, survey};
use crate::{
    Call, CallGraph, Callee, Continuation, ContinuationId, Function, FunctionId, Operation,
    Program, Representation, Table, Transfer, Value, Variable, id, position,
};

/// A function with so many statements and transfers is no larger than a call of it.
const TINY: usize = 5;
/// The largest function that is merged into its only caller.
const LARGEST: usize = 150;

/// Makes calls of known closures direct, and merges small or once-called functions.
#[derive(Clone, Copy, Debug)]
pub struct Calls;

impl Pass<Program> for Calls {
    fn name(&self) -> &'static str {
        "calls"
    }

    fn description(&self) -> &'static str {
        "make calls of known closures direct, and merge small or once-called functions"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.prepare_to_move_code(self.name())?;
        let signatures = survey(program, |_, function, _| Signature::new(function));
        each_function_by_id(program, report, |_, function, surroundings, report| {
            if make_direct(function, &signatures, surroundings, report) {
                shrink(function, surroundings);
            }
        });
        let (chosen, marks_raises) = (choose(program, report), program.traces_exceptions());
        let copies = copy_callees(program, &chosen, report);
        each_function_with(program, report, copies, |function, copies, surroundings, _| {
            if !copies.is_empty() {
                copies
                    .into_iter()
                    .for_each(|(label, callee)| merge(function, label, callee, marks_raises));
                shrink(function, surroundings);
            }
        });
        Ok(())
    }
}

struct Signature {
    is_chunk: bool,
    reads_closure: bool,
    parameters: SmallVec<[Representation; 8]>,
    results: SmallVec<[Representation; 8]>,
}

impl Signature {
    fn new(function: &Function) -> Self {
        let parameters =
            function.parameters().iter().map(|&it| function[it].representation).collect();
        Self {
            is_chunk: function.top_level,
            reads_closure: function.closure.is_some(),
            parameters,
            results: function.results.clone(),
        }
    }

    /// It may not, in code that never runs.
    fn suits(&self, function: &Function, transfer: &Transfer, call: &Call) -> bool {
        let held = |&variable: &Variable| function[variable].representation;
        let results_agree = match *transfer {
            Transfer::Call { next, .. } => {
                function[next].parameters.iter().map(held).eq(self.results.iter().copied())
            }
            _ => function.results == self.results,
        };
        let arguments = call.arguments.iter().map(|&argument| function.representation(argument));
        !self.is_chunk && results_agree && arguments.eq(self.parameters.iter().copied())
    }
}

/// Returns whether any call has changed.
fn make_direct(
    function: &mut Function,
    signatures: &Table<FunctionId, Signature>,
    surroundings: Surroundings<'_>,
    report: &mut Report,
) -> bool {
    let unknown =
        |it: &Continuation| it.transfer.call().is_some_and(|call| call.callee == Callee::Unknown);
    if !function.continuations.values().any(unknown) {
        return false;
    }
    let folder = Folder { function, definitions: &Definitions::new(function), surroundings };
    let direct = |(label, continuation): (_, &Continuation)| {
        let call = continuation.transfer.call().filter(|call| call.callee == Callee::Unknown)?;
        let callee = code(folder, call.closure?)?;
        signatures[callee].suits(function, &continuation.transfer, call).then_some((label, callee))
    };
    let mut found: Vec<_> = function.continuations.iter().filter_map(direct).collect();
    found.retain(|&(label, _)| report.permits("calls made direct", function[label].span));
    for &(label, callee) in &found {
        let call = function[label].transfer.call_mut().expect("it has just been found");
        call.callee = Callee::Known(callee);
        call.closure.take_if(|_| !signatures[callee].reads_closure);
    }
    !found.is_empty()
}

/// The function that a closure runs.
fn code(folder: Folder<'_>, closure: Value) -> Option<FunctionId> {
    let (block, offset) = match folder.definition(closure) {
        Some(&Operation::Sibling { closure, offset }) => (closure, offset),
        _ => (closure, 0),
    };
    match folder.record(block)? {
        (record, 0) => match record.field_at(offset.into())? {
            Value::Code(function) => Some(function),
            _ => None,
        },
        _ => None,
    }
}

/// Which functions are to be merged into their callers.
fn choose(program: &Program, report: &mut Report) -> Table<FunctionId, bool> {
    let graph = CallGraph::new(program);
    let chosen = program.functions.iter().map(|(id, function)| {
        let calls = graph.calls_of(id);
        let is_recursive = calls.iter().any(|call| call.caller == id);
        let reason = match function.size() {
            _ if calls.is_empty() || is_recursive || function.top_level || function.stays_apart => {
                return false;
            }
            ..=TINY => "it is no larger than a call",
            ..=LARGEST if calls.len() == 1 && !graph.escapes(id) => "it has one call left",
            _ => return false,
        };
        report.remark(function.span, || {
            format!("`{}` is merged into its callers: {reason}", function.name)
        });
        true
    });
    chosen.collect()
}

/// For each function, the calls to merge, each with a copy of its callee that has that call's sites.
fn copy_callees(
    program: &mut Program,
    chosen: &Table<FunctionId, bool>,
    report: &mut Report,
) -> Table<FunctionId, Vec<(ContinuationId, Function)>> {
    let mut copies = survey(program, |id, function, _| {
        let copy = |(label, continuation): (_, &Continuation)| match continuation
            .transfer
            .call()?
            .callee
        {
            Callee::Known(callee) if chosen[callee] && callee != id => {
                Some((label, program[callee].clone()))
            }
            _ => None,
        };
        function.continuations.iter().filter_map(copy).collect::<Vec<_>>()
    });
    for (id, function) in program.functions.iter() {
        copies[id].retain(|&(label, _)| report.permits("calls merged", function[label].span));
        for (label, callee) in &mut copies[id] {
            callee.relocate(function[*label].span, &mut program.sources);
        }
    }
    copies
}

/// Replaces the call that ends `label` with the callee's body.
pub(crate) fn merge(
    function: &mut Function,
    label: ContinuationId,
    mut callee: Function,
    marks_raises: bool,
) {
    let (call, next, handler) = match take(&mut function[label].transfer) {
        Transfer::Call { call, next, handler } => (call, Some(next), handler),
        Transfer::TailCall(call) => (call, None, None),
        _ => unreachable!("only a call has a callee"),
    };
    let mut arguments = call.arguments;
    if let Some(closure) = callee.closure {
        callee[Function::ENTRY].parameters.push(closure);
        arguments.extend(call.closure);
    }
    if handler.is_some() {
        callee.open_raises(|_| true, marks_raises);
    }
    let entry = adopt(function, callee);
    function[label].transfer = Transfer::Jump { target: entry, arguments };
    for label in function.labels().skip(position(entry)) {
        let transfer = take(&mut function[label].transfer);
        let mut stub = |target: Option<ContinuationId>| target.map(|it| function.stub_before(it));
        function[label].transfer = match (transfer, next, handler) {
            (Transfer::Return(arguments), Some(target), _) => Transfer::Jump { target, arguments },
            (Transfer::Reraise(exception), _, Some(target)) => {
                Transfer::Jump { target, arguments: smallvec::smallvec![exception] }
            }
            (Transfer::Call { call, next, handler: None }, ..) => {
                Transfer::Call { call, next, handler: stub(handler) }
            }
            (Transfer::TailCall(call), Some(_), _) => Transfer::Call {
                call,
                next: stub(next).expect("it has matched"),
                handler: stub(handler),
            },
            (transfer, ..) => transfer,
        };
    }
}

/// Adds another function's variables and continuations, and returns what was its entry.
fn adopt(function: &mut Function, other: Function) -> ContinuationId {
    let (variables, labels) = (function.variables.len(), function.continuations.len());
    let rename = |variable: &mut Variable| *variable = id(variables + position(*variable));
    function.variables.alloc_many(other.variables.into_iter().map(|(_, declaration)| declaration));
    for (_, mut continuation) in other.continuations {
        let results = continuation.statements.iter_mut().filter_map(|it| it.result.as_mut());
        continuation.parameters.iter_mut().chain(results).for_each(rename);
        continuation.for_each_operand_mut(|value| {
            if let Value::Variable(variable) = value {
                rename(variable);
            }
        });
        continuation.transfer.for_each_successor_mut(|it| *it = id(labels + position(*it)));
        function.continuations.alloc(continuation);
    }
    id(labels)
}
