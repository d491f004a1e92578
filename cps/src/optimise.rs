//! The optimiser: passes on closed functions, and what they share.
//!
//! It runs after closure conversion, where a closure is a record like any other and no function can
//! see another's variables. So a pass works on one function at a time, and on all of them at once.
//! A pass that changes a function [shrinks](shrink) it afterwards, which lets each
//! rewrite be as plain as it can: none bothers to avoid a dead statement or a redundant parameter.
//!
//! No pass but [`loops`] runs an operation on a path that did not run it before. Types are gone, so
//! nothing but its position says that a load is safe.

mod blueprint;
mod calls;
mod cells;
mod exceptions;
mod families;
mod fold;
mod halts;
mod holes;
mod lists;
mod loops;
mod memory;
mod peel;
mod ranges;
mod redundancy;
mod results;
mod simplify;
mod sink;
mod subgraph;
mod substitution;
mod thread;
mod traces;
mod unbox;
mod unfold;
mod unroll;

use flint_ir::{Diagnostic, Report};
use la_arena::Arena;
use rayon::prelude::*;

pub use self::calls::Calls;
pub(crate) use self::calls::merge as merge_call;
pub use self::cells::Cells;
pub use self::exceptions::Exceptions;
pub use self::halts::Halts;
pub use self::holes::Holes;
pub use self::lists::Lists;
pub use self::loops::FastLoops;
pub use self::peel::Peel;
pub use self::ranges::Ranges;
pub use self::redundancy::Redundancy;
pub use self::results::Results;
pub(crate) use self::simplify::sweep_dead;
pub use self::simplify::{Simplify, shrink};
pub use self::sink::Sink;
pub use self::substitution::Substitution;
pub use self::thread::Thread;
pub use self::traces::Traces;
pub(crate) use self::traces::{in_flight, is_mark};
pub use self::unbox::Unbox;
pub use self::unfold::Unfold;
pub use self::unroll::Unroll;
use crate::{Function, FunctionId, Program, Static, Table, parallel};

/// What a pass on one function may know about the rest of the program.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Surroundings<'a> {
    /// [`Program::statics`].
    pub statics: &'a Arena<Static>,
    /// [`Program::rounding_varies`].
    pub rounding_varies: bool,
}

impl<'a> Surroundings<'a> {
    /// Those of the functions of a program.
    pub fn of(program: &'a Program) -> Self {
        Self { statics: &program.statics, rounding_varies: program.rounding_varies }
    }
}

/// Runs the pass of this name, which only needs to do `work` on every function, in parallel.
///
/// `work` asks its report to [permit](Report::permits) each rewrite, and [shrinks](shrink) a function
/// that it has changed. Any [regions](crate::RegionOperation) are dropped first.
///
/// # Errors
///
/// If closures have not been converted, so that the functions are not independent.
pub fn each_function(
    pass: &str,
    program: &mut Program,
    report: &mut Report,
    work: impl Fn(&mut Function, Surroundings<'_>, &mut Report) + Sync,
) -> Result<(), Diagnostic> {
    program.prepare_to_move_code(pass)?;
    each_function_by_id(program, report, |_, function, around, report| {
        work(function, around, report)
    });
    Ok(())
}

fn each_function_by_id(
    program: &mut Program,
    report: &mut Report,
    work: impl Fn(FunctionId, &mut Function, Surroundings<'_>, &mut Report) + Sync,
) {
    let ids = program.functions.iter().map(|(id, _)| id).collect();
    each_function_with(program, report, ids, |function, id, around, report| {
        work(id, function, around, report)
    });
}

/// As [`each_function`], for a [closed](Program::is_closed) program, handing each function its own item.
///
/// Reports are joined in the order of the functions, and limited fuel is spent in that order, so
/// neither depends on the number of threads.
pub fn each_function_with<T: Send>(
    program: &mut Program,
    report: &mut Report,
    items: Table<FunctionId, T>,
    work: impl Fn(&mut Function, T, Surroundings<'_>, &mut Report) + Sync,
) {
    let surroundings =
        Surroundings { statics: &program.statics, rounding_varies: program.rounding_varies };
    let functions: Vec<_> = program.functions.values_mut().zip(items.into_values()).collect();
    if report.has_limited_fuel() {
        return functions.into_iter().for_each(|(it, item)| work(it, item, surroundings, report));
    }
    let add = |mut part, (function, item)| {
        work(function, item, surroundings, &mut part);
        part
    };
    let parts: Vec<Report> = functions.into_par_iter().fold(|| report.fork(), add).collect();
    parts.into_iter().for_each(|part| report.join(part));
}

/// Asks one question of every function, in parallel.
pub fn survey<T: Send>(
    program: &Program,
    ask: impl Fn(FunctionId, &Function, Surroundings<'_>) -> T + Sync,
) -> Table<FunctionId, T> {
    parallel::survey(&program.functions, |id, function| {
        ask(id, function, Surroundings::of(program))
    })
}
