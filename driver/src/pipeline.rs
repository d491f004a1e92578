//! The passes, in their order.

mod passes;

use flint_cps::{
    Callers, Calls, Cells, Close, Exceptions, FastLoops, Globalize, Halts, Holes, Lists,
    NoAllocation, Peel, Ranges, Redundancy, Regions, Results, Schedule, Simplify, Sink, Sweep,
    Thread, Traces, Unbox, Unfold, Unroll,
};
use flint_ir::Pass;
use flint_lcontract::{Contract, Fuse, Inline, StaticArguments, Uncurry};
use flint_specialize::{
    Cloning, Datatypes, Derive, Equality, Flatten, FlattenData, Propagate, Prune, Specialization,
};

pub use passes::{Passes, UnknownPass};

/// What a [`Compiler`](crate::Compiler) does between lowering and code generation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pipeline {
    /// The passes on the typed lambda IR. After them, every value's representation must be known.
    pub lambda: Passes<flint_ir::Program>,
    /// The passes on CPS. After them, every function must be closed.
    pub cps: Passes<flint_cps::Program>,
}

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Only what code generation needs.
    O0,
    /// One round of the lambda passes, without their inliner, and all the passes on CPS.
    O1,
    /// Everything.
    #[default]
    O2,
}

impl Pipeline {
    /// The pipeline of `flintc` itself.
    pub fn standard(level: Level, specialization: Specialization) -> Self {
        Self {
            lambda: up_to(level, lambda_passes(specialization)),
            cps: up_to(level, cps_passes()),
        }
    }

    /// Drops the passes after the last run of a step, which may also be `lower` or `convert`. Says
    /// whether what is left ends in CPS.
    pub(crate) fn stop_after(&mut self, step: &str) -> Result<bool, UnknownPass> {
        match step {
            "lower" => self.lambda = Passes::default(),
            "convert" => {}
            _ if self.lambda.knows(step) => self.lambda.stop_after(step)?,
            _ if self.cps.knows(step) => return self.cps.stop_after(step).map(|()| true),
            _ => {
                let lambda = self.lambda.distinct().map(Pass::name).chain(["convert"]);
                let steps = lambda.chain(self.cps.distinct().map(Pass::name));
                return Err(UnknownPass::new(step, ["lower"].into_iter().chain(steps)));
            }
        }
        self.cps = Passes::default();
        Ok(step == "convert")
    }
}

impl Default for Pipeline {
    fn default() -> Self {
        Self::standard(Level::default(), Specialization::default())
    }
}

/// Passes, each with the lowest level that runs it.
type List<P> = Vec<(Level, Box<dyn Pass<P>>)>;

fn up_to<P>(level: Level, list: List<P>) -> Passes<P> {
    Passes::from_switched(list.into_iter().map(|(lowest, pass)| (pass, lowest <= level)))
}

/// Most leave copies and dead code behind, which is why contraction follows them.
fn lambda_passes(specialization: Specialization) -> List<flint_ir::Program> {
    use Level::{O0, O1, O2};
    vec![
        // It knows the Basis's functions by name, so none may have been inlined.
        (O2, Box::new(Fuse)),
        // Dead code would otherwise widen bounds and be copied.
        (O1, Box::new(Contract)),
        (O0, Box::new(Derive)),
        (O0, Box::new(Cloning::new(specialization))),
        // Equality can be generated only once its types are known.
        (O0, Box::new(Equality)),
        (O1, Box::new(Contract)),
        (O1, Box::new(Datatypes)),
        (O1, Box::new(Contract)),
        // These two expose the arguments that the inliner looks for.
        (O1, Box::new(Uncurry)),
        (O1, Box::new(Contract)),
        (O1, Box::new(Flatten)),
        (O1, Box::new(Contract)),
        // The first round makes functional arguments known.
        (O2, Box::new(StaticArguments)),
        (O2, Box::new(Inline)),
        (O2, Box::new(Contract)),
        // Copies have parted the flow classes, so that more slots hold one function.
        (O2, Box::new(Propagate)),
        (O2, Box::new(Prune)),
        (O2, Box::new(Contract)),
        // The second round treats the calls that have become direct.
        (O2, Box::new(Uncurry)),
        (O2, Box::new(Flatten)),
        (O2, Box::new(Contract)),
        (O2, Box::new(StaticArguments)),
        (O2, Box::new(Inline)),
        (O2, Box::new(Contract)),
        // Representations are chosen last, when the fewest functions escape.
        (O2, Box::new(Prune)),
        (O2, Box::new(FlattenData)),
        (O2, Box::new(Flatten)),
        (O2, Box::new(Contract)),
    ]
}

/// Each optimisation simplifies the functions that it changes, so `simplify` runs only once.
fn cps_passes() -> List<flint_cps::Program> {
    use Level::{O0, O1, O2};
    vec![
        // First, so that closed functions need no closures.
        (O0, Box::new(Globalize)),
        (O0, Box::new(Close)),
        (O1, Box::new(Simplify)),
        // Every closed function has had a static closure, so only now is it plain which escape.
        (O1, Box::new(Sweep)),
        (O1, Box::new(Calls)),
        (O1, Box::new(Halts)),
        // Once the functions that took a ref are merged, and so that threading and unboxing see
        // what the refs held.
        (O1, Box::new(Cells)),
        // Threading sorts constructors by the way they go, which leaves one layout at each join.
        (O1, Box::new(Thread)),
        (O1, Box::new(Unbox)),
        // Merged functions would count as callers.
        (O1, Box::new(Sweep)),
        (O1, Box::new(Results)),
        // While a raise that leaves its function is still a raise.
        (O1, Box::new(Traces)),
        (O1, Box::new(Exceptions)),
        // Both have put a join between each call and the test of its result.
        (O1, Box::new(Thread)),
        // The copies have much in common.
        (O1, Box::new(Lists)),
        (O1, Box::new(Unroll)),
        // Before peeling, which should count only what really is invariant.
        (O1, Box::new(Redundancy)),
        (O1, Box::new(Peel)),
        // Once each length is one variable.
        (O1, Box::new(Ranges)),
        // The tests that went have brought other joins and tests together.
        (O1, Box::new(Thread)),
        // Late, because the records that it makes are mutable, and so are never seen through.
        (O1, Box::new(Holes)),
        // Once the recursions that can be loops are.
        (O1, Box::new(Unfold)),
        // Late, because it makes copies that `redundancy` would not merge again.
        (O1, Box::new(Sink)),
        // Last, because the others would only find the same work twice in its two loops.
        (O1, Box::new(FastLoops)),
        (O0, Box::new(Sweep)),
        // What a lower level leaves in says nothing about the optimised function.
        (O2, Box::new(NoAllocation)),
        // After all that would make its calls into tail calls again.
        (O0, Box::new(Callers)),
        // No pass moves code after it, and it has the calls that `callers` has made.
        (O1, Box::new(Regions)),
        (O0, Box::new(Schedule)),
    ]
}
