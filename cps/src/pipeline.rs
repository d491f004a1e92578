//! The order of the passes.

use flint_ir::Pass;

use crate::{Close, Globalize, Program, Prune, Schedule};

/// The passes that take the output of [`convert`](crate::convert) to what code generation needs.
pub fn required_passes() -> Vec<Box<dyn Pass<Program>>> {
    vec![Box::new(Globalize), Box::new(Close), Box::new(Prune), Box::new(Schedule)]
}

/// The [required passes](required_passes) with the optimisations among them. Every pass of this
/// crate occurs here at least once.
pub fn optimising_passes() -> Vec<Box<dyn Pass<Program>>> {
    required_passes()
}
