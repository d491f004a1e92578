//! Loop-invariant code motion, on CPS.
//!
//! ```text
//! before                              after
//!     jump k1(0)                          area = mul(w, h)
//! k1(i):                                  jump k1(0)
//!     area = mul(w, h)                k1(i):
//!     j = add(i, area)                    j = add(i, area)
//!     ..                                  ..
//! ```
//!
//! A statement leaves each loop that binds none of its operands, for the end of the continuation that
//! dominates the loop. It may then run where it did not before, so only arithmetic that is defined on
//! all numbers moves: no load, and no division or shift, which a test in the loop may be guarding.

use std::mem::take;

use flintc::cps::{
    self, Dominators, Function, Loops, Operation, Predecessors, Program, Representation, Statement,
    Surroundings, Table,
};
use flintc::ir::{Diagnostic, Effects, Pass, Report};

/// Moves arithmetic out of the loops in which it cannot change.
pub struct Hoist;

impl Pass<Program> for Hoist {
    fn name(&self) -> &'static str {
        "hoist"
    }

    fn description(&self) -> &'static str {
        "move invariant arithmetic out of loops"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        cps::each_function(self.name(), program, report, |function, surroundings, report| {
            if hoist(function, surroundings, report) {
                cps::shrink(function, surroundings);
            }
        })
    }
}

/// Returns whether anything has moved.
fn hoist(function: &mut Function, surroundings: Surroundings<'_>, report: &mut Report) -> bool {
    let predecessors = Predecessors::new(function);
    let dominators = Dominators::new(&predecessors);
    let loops = Loops::new(&predecessors, &dominators);
    // Where each variable is bound. Bindings come before uses, so one walk moves a whole chain.
    let mut homes = Table::new(&function.variables, Function::ENTRY);
    let mut has_moved = false;
    for label in function.labels() {
        function[label].bound().for_each(|variable| homes[variable] = label);
        for statement in take(&mut function[label].statements) {
            let mut home = label;
            while let Some(header) = loops.innermost(home) {
                let mut stays = !can_run_anywhere(function, &statement, surroundings);
                statement.operation.for_each_operand(|operand| {
                    stays |= operand.variable().is_some_and(|it| loops.contains(header, homes[it]));
                });
                if stays || !report.permits("loops left", statement.span) {
                    break;
                }
                home = dominators.parent(header).expect("no loop starts at the entry");
            }
            if let Some(result) = statement.result.filter(|_| home != label) {
                report.remark(statement.span, || "this is computed before the loop".into());
                (homes[result], has_moved) = (home, true);
            }
            function[home].statements.push(statement);
        }
    }
    has_moved
}

fn can_run_anywhere(function: &Function, statement: &Statement, around: Surroundings<'_>) -> bool {
    let (Operation::Primitive { operands, .. }, Some(result)) =
        (&statement.operation, statement.result)
    else {
        return false;
    };
    let effects = statement.operation.effects();
    let mut values = operands.iter().copied().chain([result.into()]);
    values.all(|value| function.representation(value) != Representation::Traced)
        && effects.is_repeatable(around.rounding_varies)
        && !effects.contains(Effects::GUARDED)
}
