//! Writing results, and never over a source.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::describe;
use crate::files::{self, Kind};

/// An ML Basis file may name a source, so any file with such an extension counts as one.
const SOURCE_EXTENSIONS: [&str; 4] = ["sml", "sig", "fun", "mlb"];

/// Refuses an `output` that is one of the program's `files`, or any other SML source.
pub(super) fn spare_sources(files: &[PathBuf], output: &Path) -> Result<(), Error> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let is_source = |file| {
        output.extension().is_some_and(|end| SOURCE_EXTENSIONS.iter().any(|source| end == *source))
            || files.iter().any(|path| identity(path) == Some(file))
    };
    if identity(output).is_some_and(is_source) {
        let name = output.display();
        return Err(Error::message(format!("the output would replace the source `{name}`")));
    }
    Ok(())
}

pub(super) fn print(text: &str) -> io::Result<()> {
    io::stdout().write_all(text.as_bytes()).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write standard output: {}", describe(&error)))
    })
}

pub(super) fn write_file(path: &Path, text: &str) -> io::Result<()> {
    files::replace(path, text.as_bytes(), Kind::Text).map_err(|error| cannot_write(path, &error))
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot write `{}`: {}", path.display(), describe(error)))
}
