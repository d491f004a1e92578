//! Flattening of arguments and results: a tuple travels as its fields, in registers.
//!
//! ```text
//! before                                   after, and contraction
//! fun swap(p: {int, real}): {real, int}    fun swap(a: int, b: real): (real, int)
//! let q = swap({1, 2.0})                   let x, y = swap(1, 2.0)
//! ```
//!
//! The decision is made for each [flow class](crate::flow) of functions, so a call of an unknown
//! function such as `foldl`'s argument is flattened too, and the function's type changes with it.
//! A function that is both called by name and passed on first gets a [wrapper](wrappers) for the
//! latter, so that its direct calls do not depend on the company that it keeps there.
//!
//! Flattening must not add allocation, so a tuple that the callee needs whole stays whole; which
//! ones those are is the subject of [`boxes`].

mod boxes;
mod wrappers;

use flint_ir::{Diagnostic, Pass, Program, Report, Term, Type, TypeList, Variable};

use self::boxes::{Boxes, Decision};
use crate::flow::{Class, Flow};
use crate::reshape::{Plan, reshape};

/// Passes and returns the fields of small tuples in place of the tuples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flatten;

impl Pass for Flatten {
    fn name(&self) -> &'static str {
        "flatten"
    }

    fn description(&self) -> &'static str {
        "pass and return the fields of small tuples instead of the tuples"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        let census = wrappers::wrap_escaping(program);
        let flow = Flow::new(program);
        let boxes = Boxes::new(program, &flow, &census);
        let plan = Plan { layouts: boxes.layouts(), ..Plan::default() };
        report.add("tuples flattened", plan.layouts.len() as u64);
        if report.wants_remarks() {
            explain(program, &flow, &boxes, report);
        }
        reshape(program, &flow, &plan);
        Ok(())
    }
}

fn explain(program: &Program, flow: &Flow, boxes: &Boxes, report: &mut Report) {
    let mut explain_row = |function: Variable, verb: &str, row: Class, types: TypeList| {
        for (position, &ty) in program.types[types].iter().enumerate() {
            let Type::Record(fields) = program.types[ty] else { continue };
            if program.types[fields].is_empty() {
                continue;
            }
            let outcome = match boxes.decision(flow.slot(row, position)) {
                Decision::Spread { width } => format!("as {width} values"),
                Decision::Shared => "whole: shared code can see it".to_owned(),
                Decision::TooWide { limit } => format!("whole: it has more than {limit} fields"),
                Decision::NeverFresh => "whole: it is never built just to be passed".to_owned(),
                Decision::NeededWhole => "whole: it would have to be built again".to_owned(),
            };
            let (name, ty) = (program[function].qualified_name(), program.display_type(ty));
            report.remark(program[function].span, || format!("`{name}` {verb} `{ty}` {outcome}"));
        }
    };
    program.walk(program.main, &mut |variables, term| {
        for &function in variables.iter().filter(|_| matches!(term, Term::Functions(_))) {
            let (parameters, results) = program.types.function_parts(program[function].ty);
            explain_row(function, "takes", flow.parameters(function), parameters);
            explain_row(function, "returns", flow.results(function), results);
        }
    });
}
