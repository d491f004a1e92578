//! The passes, in their order.

mod passes;

use flint_lcontract::{Contract, Inline, StaticArguments, Uncurry};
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
        let cps = match level {
            Level::O0 => flint_cps::required_passes(),
            Level::O1 | Level::O2 => flint_cps::optimising_passes(),
        };
        Self { lambda: lambda_passes(level, specialization), cps: cps.into_iter().collect() }
    }
}

impl Default for Pipeline {
    fn default() -> Self {
        Self::standard(Level::default(), Specialization::default())
    }
}

/// Each pass, with the lowest level that runs it. Most leave copies and dead code behind, which is
/// why contraction follows them.
fn lambda_passes(level: Level, specialization: Specialization) -> Passes<flint_ir::Program> {
    use Level::{O0, O1, O2};
    let list: Vec<(Level, Box<dyn flint_ir::Pass>)> = vec![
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
    ];
    list.into_iter().filter(|(lowest, _)| *lowest <= level).map(|(_, pass)| pass).collect()
}
