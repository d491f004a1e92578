//! The sources of the Basis Library and the bundles, with the index that `build.rs` makes of them.

use flint_ir::Name;

use super::ast::{Library, ModuleKind};
use super::shelves::Shelves;
use crate::DefaultTypes;

/// One embedded file. Its path is relative to the crate.
pub(crate) struct File {
    pub path: &'static str,
    pub text: &'static [u8],
    pub exports: &'static [(ModuleKind, &'static str)],
}

pub(crate) static FILES: &[File] = &include!(concat!(env!("OUT_DIR"), "/basis_index.rs"));

/// The modules that `library` exports. Their names do not depend on the default types.
pub(super) fn modules(library: Library) -> impl Iterator<Item = (ModuleKind, Name)> {
    let is_shelved = move |file: &&File| {
        let shelf = Shelves::of(file.path, DefaultTypes::default());
        shelf.is_some_and(|shelf| Shelves::from(library).contains(shelf))
    };
    let exports = FILES.iter().filter(is_shelved).flat_map(|file| file.exports);
    exports.map(|&(kind, name)| (kind, Name::new(name)))
}

/// The text of the first file that exports a module, or else of one that has it for the
/// libraries' own use.
pub(super) fn source_of(kind: ModuleKind, name: Name) -> Option<&'static [u8]> {
    let declarers = FILES.iter().filter(|file| file.exports.contains(&(kind, name.as_str())));
    declarers.min_by_key(|file| file.path.contains("/internal/")).map(|file| file.text)
}
