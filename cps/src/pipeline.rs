//! The order of the passes.

use flint_ir::Pass;

use crate::{
    Calls, Cells, Close, Exceptions, Globalize, Halts, Holes, Peel, Program, Ranges, Redundancy,
    Results, Schedule, Simplify, Sink, Sweep, Thread, Unbox,
};

/// The passes that take the output of [`convert`](crate::convert) to what code generation needs.
pub fn required_passes() -> Vec<Box<dyn Pass<Program>>> {
    vec![Box::new(Globalize), Box::new(Close), Box::new(Sweep), Box::new(Schedule)]
}

/// The [required passes](required_passes) with the optimisations among them. Every pass of this
/// crate occurs here at least once.
pub fn optimising_passes() -> Vec<Box<dyn Pass<Program>>> {
    vec![
        // First, so that closed functions need no closures.
        Box::new(Globalize),
        Box::new(Close),
        Box::new(Simplify),
        // Every closed function has had a static closure, so only now is it plain which escape.
        Box::new(Sweep),
        Box::new(Calls),
        Box::new(Halts),
        // Once the functions that took a ref are merged, and so that threading and unboxing see
        // what the refs held.
        Box::new(Cells),
        // Threading sorts constructors by the way they go, which leaves one layout at each join.
        Box::new(Thread),
        Box::new(Unbox),
        // Merged functions would count as callers.
        Box::new(Sweep),
        Box::new(Results),
        Box::new(Exceptions),
        // Both have put a join between each call and the test of its result.
        Box::new(Thread),
        // Before peeling, which should count only what really is invariant.
        Box::new(Redundancy),
        Box::new(Peel),
        // Once each length is one variable.
        Box::new(Ranges),
        // The tests that went have brought other joins and tests together.
        Box::new(Thread),
        // Late, because the records that it makes are mutable, and so are never seen through.
        Box::new(Holes),
        // Last, because it makes copies that `redundancy` would not merge again.
        Box::new(Sink),
        Box::new(Sweep),
        Box::new(Schedule),
    ]
}
