//! Shrinking reductions: folding, dead code, and needless continuations and parameters.
//!
//! ```text
//! before                                     after
//!     p = allocate {0: x, 8: 2}                  y = mul(x, 2)
//!     jump k1(p, 0)                              return (y)
//! k1(q, unused):
//!     n = select [q + 8]
//!     if n == 0 then k2 else k3
//! k2: raise @Div
//! k3: y = mul(x, n)
//!     return (y)
//! ```
//!
//! A round has three linear steps. [`propagate`] goes forward and replaces what is known,
//! [`dead`] goes backward and drops what is not needed, and [`edges`] tidies the graph that is
//! left. Each can give the others more to do, but seldom for long, so the rounds are few and
//! bounded.

mod dead;
mod edges;
mod propagate;

use flint_ir::{Diagnostic, Pass, Report, Span};

pub(crate) use self::dead::sweep as sweep_dead;
use super::{Surroundings, each_function};
use crate::{Function, Program};

/// Stopping early is sound, and bounds the cost on a function built to need a round for each test.
const ROUNDS: usize = 8;

/// Folds constants and known records, drops dead code, and merges continuations.
#[derive(Clone, Copy, Debug)]
pub struct Simplify;

impl Pass<Program> for Simplify {
    fn name(&self) -> &'static str {
        "simplify"
    }

    fn description(&self) -> &'static str {
        "fold constants and known records, drop dead code, and merge continuations"
    }

    fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
        each_function(self.name(), program, report, |function, surroundings, report| {
            let before = function.size();
            simplify(function, surroundings, &mut |event, site| report.permits(event, site));
            report.add("statements and transfers dropped", (before - function.size()) as u64);
        })
    }
}

/// Does to one closed function what [`Simplify`] does, to tidy up after a rewrite. It takes no fuel.
///
/// The function may be out of order, and have continuations that nothing reaches.
pub fn shrink(function: &mut Function, surroundings: Surroundings<'_>) {
    simplify(function, surroundings, &mut |_, _| true);
}

/// Asks leave for a rewrite, as [`Report::permits`] does. Dropping dead code needs none.
type Leave<'a> = &'a mut dyn FnMut(&'static str, Span) -> bool;

fn simplify(function: &mut Function, surroundings: Surroundings<'_>, permits: Leave<'_>) {
    function.reorder();
    for _ in 0..ROUNDS {
        let is_cut = propagate::propagate(function, surroundings, permits);
        if is_cut {
            function.reorder();
        }
        dead::sweep(function);
        if !(edges::tidy(function, permits) || is_cut) {
            break;
        }
    }
}
