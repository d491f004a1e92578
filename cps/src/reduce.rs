//! Shrinks a program while it stays interesting.
//!
//! The method is delta debugging, as for [the lambda IR](flint_ir::reduce). But with no types, a
//! blind edit nearly always makes a program undefined, so the [edits](edit) are guided by a run on
//! the interpreter: they follow the branches that it took, and put in the values that it saw.
//!
//! Every kind of edit is tried on all its sites at once, then on each half, and so on. All kinds get
//! their turn before any is tried more finely, since one kind's large steps spare another's small ones.

mod edit;

use flint_ir::Form;

use self::edit::Edit;
use crate::interpreter::Trace;
use crate::{Callee, Contents, Program, Value};

/// A small program for which `is_interesting` holds, given a well-formed one for which it does.
///
/// Every candidate is well formed, but it may loop or be undefined.
///
/// ```
/// let program = flint_cps::parse(
///     "chunk main()
///          x: i64 = add(1, 2)
///          if x < 2 then small else large
///      small:
///          return ()
///      large:
///          sys.exit(x)
///          unreachable",
/// )?;
/// let exits = |program: &_| flint_cps::interpret(program).exit_status() == 3;
/// let reduced = flint_cps::reduce(program, exits);
/// assert_eq!(reduced.to_string(), "chunk main()\n    sys.exit(3)\n    unreachable\n");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
pub fn reduce(program: Program, is_interesting: impl FnMut(&Program) -> bool) -> Program {
    let mut search = Search { trace: Trace::of(&program), best: program, is_interesting };
    let mut parts = 1;
    loop {
        let before = weight(&search.best);
        let most_sites = Edit::ALL.iter().map(|&edit| search.try_in_parts(edit, parts)).max();
        let after = weight(&search.best);
        if most_sites <= Some(parts) && after == before {
            return search.best;
        } else if after.0 * SLOW > before.0 * (SLOW - 1) {
            parts = parts.saturating_mul(2);
        }
    }
}

/// A round that removes less than one part in so many is followed by a finer one.
const SLOW: usize = 4;

struct Search<F> {
    best: Program,
    /// What `best` does.
    trace: Trace,
    is_interesting: F,
}

impl<F: FnMut(&Program) -> bool> Search<F> {
    /// Later sites go first, since removing uses frees their definitions. Gives the number of sites.
    fn try_in_parts(&mut self, edit: Edit, parts: usize) -> usize {
        let mut sites = edit.sites(&self.best, &self.trace);
        let (count, mut end) = (sites.len(), sites.len());
        while end > 0 {
            let start = end.saturating_sub(count.div_ceil(parts));
            let candidate = edit.apply(&self.best, &self.trace, &sites[start..end]);
            if weight(&candidate) < weight(&self.best)
                && candidate.check().is_ok()
                && (self.is_interesting)(&candidate)
            {
                (self.trace, self.best) = (Trace::of(&candidate), candidate);
                sites = edit.sites(&self.best, &self.trace);
            }
            end = start.min(sites.len());
        }
        count
    }
}

/// The number of lines, and then of the details in them.
fn weight(program: &Program) -> (usize, usize) {
    let mut details = 0;
    let detail = |value| match value {
        Value::Variable(_) => 3,
        Value::Static { .. } | Value::Code(_) => 2,
        _ => 1,
    };
    for function in program.functions.values() {
        details += function.free.len();
        for continuation in function.continuations.values() {
            continuation.for_each_operand(|value| details += detail(value));
            continuation.transfer.for_each_successor(|_| details += 1);
            let callee = continuation.transfer.call().map(|call| call.callee);
            details += continuation.parameters.len() + usize::from(callee == Some(Callee::Unknown));
        }
    }
    for object in program.statics.values() {
        if let Contents::Record(record) = &object.contents {
            details += record.fields.iter().map(|field| detail(field.value)).sum::<usize>();
        }
    }
    (program.size() + program.functions.len() + program.statics.len(), details)
}
