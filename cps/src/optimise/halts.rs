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

use super::simplify::shrink;
use super::{each_function_by_id, survey};
use crate::{Callee, Program, Transfer, graph, position};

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
        program.require_closed(self.name())?;
        let returns = returning_functions(program);
        each_function_by_id(program, report, |id, function, surroundings, report| {
            if !returns[position(id)] {
                report.remark(function.span, || format!("`{}` never returns", function.name));
            }
            let mut is_changed = false;
            for label in function.labels() {
                let callee = function[label].transfer.call().map(|call| call.callee);
                if !matches!(callee, Some(Callee::Known(callee)) if !returns[position(callee)]) {
                    continue;
                }
                report.count("calls that never return");
                // In a function that never returns either, this may well be the usual way on.
                function[label].cold |= returns[position(id)] && !function.top_level;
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
fn returning_functions(program: &Program) -> Vec<bool> {
    let exits = survey(program, |id, function, _| {
        let (mut returns, mut tail_calls) = (function.top_level, Vec::new());
        for continuation in function.continuations.values() {
            match &continuation.transfer {
                Transfer::Return(_) => returns = true,
                Transfer::TailCall(call) => match call.callee {
                    Callee::Known(callee) => {
                        tail_calls.push((position(id) as u32, position(callee) as u32))
                    }
                    Callee::Unknown => returns = true,
                },
                _ => {}
            }
        }
        (returns, tail_calls)
    });
    let (mut returns, tail_calls): (Vec<_>, Vec<_>) = exits.into_iter().unzip();
    graph::mark_sources(&mut returns, &tail_calls.concat());
    returns
}
