//! Which functions call which.

use crate::graph::{self, Lists};
use crate::{
    Callee, Contents, ContinuationId, Function, FunctionId, Operation, Program, Table, Transfer,
    parallel,
};

/// Every call of a program, by caller and by callee.
///
/// A call of [`Callee::Unknown`] may reach any function that [escapes](Self::escapes).
pub struct CallGraph {
    calls: Lists<FunctionId, CallSite>,
    callers: Lists<FunctionId, CallSite>,
    escapes: Table<FunctionId, bool>,
}

/// An edge of the [`CallGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallSite {
    /// The function that has the call.
    pub caller: FunctionId,
    /// The continuation that ends with it.
    pub label: ContinuationId,
    /// What it calls.
    pub callee: Callee,
    /// Whether the callee returns in the caller's stead.
    pub is_tail: bool,
    /// Where the caller catches the callee's exceptions, if it does.
    pub handler: Option<ContinuationId>,
}

impl CallGraph {
    /// Scans the functions in parallel.
    pub fn new(program: &Program) -> Self {
        let mut escapes = Table::new(&program.functions, false);
        let mut calls = Vec::new();
        for (sites, stored) in parallel::survey(&program.functions, scan).into_values() {
            calls.extend(sites.into_iter().map(|site| (site.caller, site)));
            stored.into_iter().for_each(|function| escapes[function] = true);
        }
        let fields = program.statics.values().flat_map(|object| match &object.contents {
            Contents::Record(record) => &record.fields[..],
            _ => &[],
        });
        for function in fields.filter_map(|field| field.value.code()).chain([program.main]) {
            escapes[function] = true;
        }
        let known = calls.iter().filter_map(|&(_, site)| Some((site.callee.known()?, site)));
        Self {
            callers: Lists::group(escapes.len(), &known.collect::<Vec<_>>()),
            calls: Lists::group(escapes.len(), &calls),
            escapes,
        }
    }

    /// The calls that a function makes, in the order of its continuations.
    pub fn calls_in(&self, function: FunctionId) -> &[CallSite] {
        self.calls.of(function)
    }

    /// The calls that name a function, in the order of their callers.
    pub fn calls_of(&self, function: FunctionId) -> &[CallSite] {
        self.callers.of(function)
    }

    /// Whether a function may have callers that do not name it: it is in a closure, or is where the
    /// program starts. Before closure conversion, every nested function counts.
    pub fn escapes(&self, function: FunctionId) -> bool {
        self.escapes[function]
    }

    /// The functions that an exception may leave.
    pub(crate) fn raising_functions(&self, program: &Program) -> Table<FunctionId, bool> {
        let raises = |id: FunctionId| {
            program[id].continuations.values().any(|it| it.transfer.raised().is_some())
        };
        self.transitively(raises, |call| call.handler.is_none())
    }

    /// The functions that may do something, when some do it themselves and others by way of a call.
    ///
    /// Only the calls that `passes_on` accepts count. Any of those to an unknown function may do it.
    pub fn transitively(
        &self,
        does_itself: impl Fn(FunctionId) -> bool,
        passes_on: impl Fn(&CallSite) -> bool,
    ) -> Table<FunctionId, bool> {
        let is_open = |site: &CallSite| site.callee == Callee::Unknown && passes_on(site);
        let at_first = |it| does_itself(it) || self.calls_in(it).iter().any(is_open);
        let mut marks = self.escapes.keys().map(at_first).collect();
        graph::mark_sources(&mut marks, |callee| {
            self.calls_of(callee).iter().filter(|site| passes_on(site)).map(|site| site.caller)
        });
        marks
    }
}

/// A function's calls, and the functions that it makes closures of.
fn scan(caller: FunctionId, function: &Function) -> (Vec<CallSite>, Vec<FunctionId>) {
    let (mut sites, mut stored) = (Vec::new(), Vec::new());
    for (label, continuation) in function.continuations.iter() {
        for statement in &continuation.statements {
            match &statement.operation {
                &Operation::Closure(nested) => stored.push(nested),
                operation => operation.for_each_operand(|value| stored.extend(value.code())),
            }
        }
        let (call, is_tail, handler) = match &continuation.transfer {
            Transfer::Call { call, handler, .. } => (call, false, *handler),
            Transfer::TailCall(call) => (call, true, None),
            _ => continue,
        };
        sites.push(CallSite { caller, label, callee: call.callee, is_tail, handler });
    }
    (sites, stored)
}
