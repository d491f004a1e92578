//! Each rule of each pass on a small program, beside a near miss that must stay.

mod cloning;
mod datatypes;
mod derive;
mod equality;
mod flatten;
mod flatten_data;
mod propagate;
mod prune;
mod refs;

use flint_ir::Pass;
use flint_ir::testing::Snapshot;

/// Runs `passes` on `source`, and gives the first one's remarks and then the new program.
#[track_caller]
fn run(passes: &[&dyn Pass], source: &str) -> String {
    Snapshot::parse(source).run(passes[0]).run_quietly(&passes[1..]).to_string()
}
