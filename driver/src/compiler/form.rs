//! Where each IR stands in a compilation.

use flint_ir::Form;

use crate::{Product, Stage};

pub(crate) trait Staged: Form {
    /// The stage of the passes on this IR.
    const STAGE: Stage;

    fn product(&self) -> Product<'_>;
}

impl Staged for flint_ir::Program {
    const STAGE: Stage = Stage::Lambda;

    fn product(&self) -> Product<'_> {
        Product::Lambda(self)
    }
}

impl Staged for flint_cps::Program {
    const STAGE: Stage = Stage::Cps;

    fn product(&self) -> Product<'_> {
        Product::Cps(self)
    }
}
