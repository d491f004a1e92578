//! Cuts off the code after a call of a function that never returns.
//!
//! ```text
//! before                                   after
//!     if i < 0 then k1 else k2                 if i < 0 then k1 else k2
//! k1: call error(@message) to k3           k1 cold:
//! k3: jump k4                                  call error(@message) to k3
//! k2: jump k4                              k3: unreachable
//! k4: ..                                   k2: ..
//! ```
//!
//! Such a function reports an error. With the join gone, what the test has shown still holds after
//! it, and nothing need be saved across the call.

use flint_ir::{Diagnostic, Pass, Report};

use super::each_function_by_id;
use super::simplify::shrink;
use crate::{CallGraph, Callee, Function, FunctionId, Program, Table, Transfer};

/// Drops the code after calls that never return, and marks those calls as cold.
#[derive(Clone, Copy, Debug)]
pub struct Halts;

impl Pass<Program> for Halts {
    fn name(&self) -> &'static str {
        "halts"
    }

    fn description(&self) -> &'static str {
        "drop the code after calls that never return, and mark them as cold"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        program.prepare_to_move_code(self.name())?;
        let returns = returning_functions(program);
        each_function_by_id(program, report, |id, function, surroundings, report| {
            if !returns[id] {
                report.remark(function.span, || format!("`{}` never returns", function.name));
            }
            let mut is_changed = false;
            for label in function.labels() {
                let callee = function[label].transfer.call().map(|call| call.callee);
                if !matches!(callee, Some(Callee::Known(callee)) if !returns[callee])
                    || !report.permits("calls that never return", function[label].span)
                {
                    continue;
                }
                // In a function that never returns either, this may well be the usual way on.
                function[label].cold |= returns[id] && !function.top_level;
                if let Transfer::Call { next, .. } = function[label].transfer {
                    function[next].statements.clear();
                    function[next].transfer = Transfer::Unreachable;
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

/// Top-level code counts as returning, so that the program's end does not look like an error.
fn returning_functions(program: &Program) -> Table<FunctionId, bool> {
    let returns = |function: &Function| {
        let mut continuations = function.continuations.values();
        function.top_level || continuations.any(|it| matches!(it.transfer, Transfer::Return(_)))
    };
    CallGraph::new(program).transitively(|id| returns(&program[id]), |call| call.is_tail)
}
