//! Narrows a wrong pass down to one rewrite, by a binary search on its fuel.

use std::panic::{self, AssertUnwindSafe};

use flint_ir::{Diagnostic, Form, Pass, Report};

/// Adds to `diagnostic` the first rewrite after which `pass` turns `input` into something that is
/// not right. It adds nothing if the pass is wrong even with no fuel.
pub(super) fn narrow<P: Form>(
    pass: &dyn Pass<P>,
    input: &P,
    fuel: Option<u64>,
    is_right: impl Fn(&P) -> bool,
    diagnostic: &mut Diagnostic,
) {
    let attempt = |fuel| {
        let (mut program, mut report) = (input.clone(), Report::default().with_fuel(fuel));
        let run = || pass.run(&mut program, &mut report).is_ok() && is_right(&program);
        (
            panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or(false),
            (report, program.sources().clone()),
        )
    };
    let (false, (mut wrong, mut sources)) = attempt(fuel) else { return };
    let total = wrong.permitted();
    if total == 0 || !attempt(Some(0)).0 {
        return;
    }
    let mut right = 0;
    while wrong.permitted() > right + 1 {
        let middle = right.midpoint(wrong.permitted());
        match attempt(Some(middle)) {
            (true, _) => right = middle,
            (false, attempt) => (wrong, sources) = attempt,
        }
    }
    let Some((event, site)) = wrong.last_permitted() else { return };
    let (number, span) = (wrong.permitted(), sources.users_place(site));
    diagnostic.notes.push(format!(
        "alone on its input, it is right with `--fuel {right}`, and goes wrong at rewrite {number} of {total}: {event}"
    ));
    if diagnostic.span == flint_ir::Span::NONE {
        diagnostic.span = span;
    }
    diagnostic.labels.push((span, format!("rewrite {number} is here")));
}
