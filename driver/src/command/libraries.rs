//! Where libraries under `$(SML_LIB)` are looked for.

use std::env;
use std::path::PathBuf;

/// Folders to search, separated by colons.
const VARIABLE: &str = "FLINT_SML_LIB";

/// The `given` folders, those of the environment, and then the library of each MLton on `PATH`.
/// The front end adds the places where MLton is usually installed.
pub(super) fn search_path(given: &[PathBuf]) -> Vec<PathBuf> {
    let installed = folders_in("PATH").into_iter().filter_map(|folder| {
        let compiler = folder.join("mlton").canonicalize().ok()?;
        Some(compiler.parent()?.parent()?.join("lib/mlton/sml")).filter(|path| path.is_dir())
    });
    given.iter().cloned().chain(folders_in(VARIABLE)).chain(installed).collect()
}

fn folders_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}
