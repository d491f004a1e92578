//! What the two IRs have in common, so that one runner serves both.

use flint_ir::{Diagnostic, PrintOptions, Sources};

use crate::{Product, Stage};

pub(super) trait Form: Clone {
    /// The stage of the passes on this IR.
    const STAGE: Stage;

    fn check(&self) -> Result<(), Box<Diagnostic>>;

    fn product(&self) -> Product<'_>;

    fn sources(&self) -> &Sources;

    /// The whole program, as a file would hold it, with its sites.
    fn text(&self) -> String;
}

impl Form for flint_ir::Program {
    const STAGE: Stage = Stage::Lambda;

    fn check(&self) -> Result<(), Box<Diagnostic>> {
        Ok(flint_ir::check(self)?)
    }

    fn product(&self) -> Product<'_> {
        Product::Lambda(self)
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn text(&self) -> String {
        self.display(&PrintOptions::default().with_version(true).with_sites(true)).to_string()
    }
}

impl Form for flint_cps::Program {
    const STAGE: Stage = Stage::Cps;

    fn check(&self) -> Result<(), Box<Diagnostic>> {
        Ok(flint_cps::check(self)?)
    }

    fn product(&self) -> Product<'_> {
        Product::Cps(self)
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn text(&self) -> String {
        self.listing().as_file().with_sites(true).to_string()
    }
}
