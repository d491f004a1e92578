//! Finds the programs in a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use flint_source::FileKind;

use crate::Error;
use crate::error::describe;

/// The files directly in `folder` that are whole programs, by name. An SML file is one unless an ML
/// Basis or CM file there includes it.
pub(super) fn programs(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| {
        Error::message(format!("cannot read `{}`: {}", folder.display(), describe(&error)))
    })?;
    paths.retain(|path| path.is_file());
    paths.sort();
    let mut parts = HashSet::new();
    for path in paths.iter().filter(|path| is_project(path)) {
        let sources = flint_frontend::source_files(std::slice::from_ref(path), &<_>::default())?;
        parts.extend(sources.iter().filter_map(|source| source.canonicalize().ok()));
    }
    paths.retain(|path| {
        is_project(path)
            || is_single(path) && !path.canonicalize().is_ok_and(|it| parts.contains(&it))
    });
    Ok(paths)
}

fn is_project(path: &Path) -> bool {
    matches!(FileKind::of(path), Some(FileKind::Basis | FileKind::CompilationManager))
}

fn is_single(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "sml")
        || matches!(FileKind::of(path), Some(FileKind::Lambda | FileKind::Cps))
}
