//! Tests that need the elaborator's insides. The others are in `tests/`.

use flint_ir::Sources;

use super::{Elaborator, Goal};
use crate::Options;

/// A program elaborates only the Basis files that it uses, so this is what checks them all.
#[test]
fn the_whole_basis_elaborates_under_each_default_type() {
    for choices in [
        ["int64", "word64", "real64"],
        ["int32", "word32", "real64"],
        ["intinf", "word32", "real32"],
    ] {
        let mut options = Options::default();
        choices
            .iter()
            .for_each(|name| options.default_types.set(name).expect("it is a default type"));
        let mut sources = Sources::default();
        let mut elaborator = Elaborator::new(&options, Goal::Compile, &mut sources);
        elaborator.load_whole_library();
        let diagnostics = elaborator.finish().diagnostics;
        let text: String =
            diagnostics.iter().map(|error| error.render(&sources, false) + "\n").collect();
        assert!(diagnostics.is_empty(), "with {choices:?}:\n{text}");
    }
}
