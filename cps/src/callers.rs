//! Keeps the user's frame under a call of the library, so that a backtrace leads with the user's line.
//!
//! ```text
//! before                              after
//! function load(path)                 function load(path)
//!     tail TextIO.openIn(path)            call TextIO.openIn(path) to k1
//!                                     k1(stream): return (stream)
//! ```
//!
//! No chain of tail calls leads from such a callee to the user's code. So the call is not part of
//! a loop, and the stack grows by one word at most for each frame of the library that it has anyway.

use flint_ir::{Diagnostic, Pass, Report};

use crate::parallel::{self, survey};
use crate::{
    CallGraph, Callee, ContinuationId, Function, FunctionId, Program, Transfer, Variables,
};

/// Makes the user's tail calls of library functions that may raise into ordinary calls.
#[derive(Clone, Copy, Debug)]
pub struct Callers;

impl Pass<Program> for Callers {
    fn name(&self) -> &'static str {
        "callers"
    }

    fn description(&self) -> &'static str {
        "keep the user's frame under a call of the library that may raise, for backtraces"
    }

    fn run(&self, program: &mut Program, _: &mut Report) -> Result<(), Diagnostic> {
        program.require_closed(self.name())?;
        if !program.traces_exceptions() {
            return Ok(());
        }
        let graph = CallGraph::new(program);
        let may_raise = graph.raising_functions(program);
        let Program { functions, sources, .. } = program;
        let is_users = survey(functions, |_, function| function.is_users(sources));
        let may_loop = graph.transitively(|id| is_users[id], |call| call.is_tail);
        parallel::for_each(functions, |_, function| {
            let is_wanted = |callee: FunctionId, site| {
                may_raise[callee] && !may_loop[callee] && sources.is_users(site)
            };
            for label in function.labels() {
                if let Transfer::TailCall(call) = &function[label].transfer
                    && matches!(call.callee, Callee::Known(it) if is_wanted(it, function[label].span))
                {
                    let (call, next) = (call.clone(), returning(function));
                    function[label].transfer = Transfer::Call { call, next, handler: None };
                }
            }
        });
        Ok(())
    }
}

/// A new continuation that returns what it receives.
fn returning(function: &mut Function) -> ContinuationId {
    let results: Variables =
        function.results.clone().into_iter().map(|held| function.temporary(held)).collect();
    let label = function.continuation(&results);
    function[label].transfer = Transfer::Return(results.into_iter().map(Into::into).collect());
    label
}
