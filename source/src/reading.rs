//! The one way in which a file of any kind gets from the disk into [`Sources`].

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use crate::{Diagnostic, Origin, SourceFile, Sources, Span};

impl Sources {
    /// Reads one of the user's files, which is named at `mention`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or as for [`receive`](Self::receive).
    pub fn read(&mut self, path: &Path, mention: Span) -> Result<Arc<SourceFile>, Box<Diagnostic>> {
        let text = fs::read(path).map_err(|error| Diagnostic::unreadable(path, &error, mention))?;
        self.paths_read.push(path.to_owned());
        self.receive(&path.to_string_lossy(), text, mention)
    }

    /// Takes the user's text from somewhere other than a file, such as standard input.
    ///
    /// # Errors
    ///
    /// If it is in UTF-16, or there is too much.
    pub fn receive(
        &mut self,
        name: &str,
        text: Vec<u8>,
        mention: Span,
    ) -> Result<Arc<SourceFile>, Box<Diagnostic>> {
        let file = self.add(name, text, Origin::User).ok_or_else(|| {
            let message = format!("`{name}` takes the program past 4 GiB of source, the limit");
            Diagnostic::error(mention, message)
        })?;
        if matches!(file.text(), [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            let error = Diagnostic::error(file.span(0..0), "this file is in UTF-16");
            return Err(error.with_help("save it as UTF-8").into());
        }
        Ok(file)
    }

    /// The path of every file that was [read](Self::read), byte for byte.
    pub fn paths_read(&self) -> impl Iterator<Item = &Path> {
        self.paths_read.iter().map(AsRef::as_ref)
    }
}

impl Diagnostic {
    /// The error for a file that is named at `mention`, and that the system will not give.
    pub fn unreadable(path: &Path, error: &io::Error, mention: Span) -> Self {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or(&reason);
        let error = Self::error(mention, format!("cannot read `{}`: {reason}", path.display()));
        match path.to_str() {
            Some(_) => error,
            None => {
                error.with_note("the name is not UTF-8, and must match the file's byte for byte")
            }
        }
    }
}
