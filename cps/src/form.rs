//! CPS as the tools that serve both IRs see it.

use flint_ir::world::World;
use flint_ir::{Diagnostic, Ending, Form, ParseError, Sources};

use crate::{Program, interpreter};

impl Form for Program {
    const EXTENSION: &'static str = "cps";

    fn from_text(text: &str) -> Result<Self, ParseError> {
        crate::parse(text)
    }

    fn to_text(&self, has_sites: bool) -> String {
        self.listing().as_file().with_sites(has_sites).to_string()
    }

    fn check(&self) -> Result<(), Diagnostic> {
        crate::check(self)
    }

    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn size(&self) -> usize {
        self.size()
    }

    fn execute(&self, world: &mut World<'_>) -> Ending {
        interpreter::run(self, world, None)
    }

    fn reduce(self, is_interesting: &mut dyn FnMut(&Self) -> bool) -> Self {
        crate::reduce(self, is_interesting)
    }
}
