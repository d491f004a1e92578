//! Tests that need the elaborator's insides. The others are in `tests/`.

use flint_ir::{Diagnostic, Sources};

use super::{Elaborator, Goal};
use crate::Options;
use crate::lower::lower_all;

/// A program elaborates only the Basis files that it uses, so this is what checks them all.
#[test]
fn the_whole_basis_compiles_under_each_default_type() {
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
        let mut elaborator = Elaborator::new(options, Goal::Compile, Sources::default());
        elaborator.load_whole_library();
        let elaborated = elaborator.finish(&mut sources);
        let fail = |diagnostics: Vec<Diagnostic>| -> ! {
            let text: String =
                diagnostics.iter().map(|error| error.render(&sources, false) + "\n").collect();
            panic!("with {choices:?}:\n{text}")
        };
        if !elaborated.diagnostics.is_empty() {
            fail(elaborated.diagnostics);
        }
        // Only lowering and the checker see whether a primitive was given a type that it can have.
        let typed = elaborated.program.expect("there were no errors");
        let program = lower_all(&typed, &sources).unwrap_or_else(|errors| fail(errors));
        if let Err(error) = flint_ir::check(&program) {
            panic!("with {choices:?}: {error:?}");
        }
    }
}
