//! Read-only files for what is on no disk: the Basis's source, generated parsers, and listings.
//!
//! Every editor can open a file, and few can open anything else. They last as long as the server.

use std::collections::HashMap;
use std::env;
use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::editor::canonical;

const FOLDER_PREFIX: &str = "flintc-lsp-";

#[derive(Default)]
pub(crate) struct Exports {
    folder: Option<TempDir>,
    originals: HashMap<PathBuf, Original>,
}

/// The source that an exported file stands for.
#[derive(Clone)]
pub(crate) struct Original {
    /// The root of a project that has it.
    pub project: PathBuf,
    /// What that project's session calls it.
    pub path: PathBuf,
}

/// Whether any server has exported this file. An editor may start another for it, since it lies
/// outside the workspace.
pub(crate) fn is_exported(path: &Path) -> bool {
    let is_named = |name: &OsStr| name.as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes());
    let mut folders = path.ancestors().filter(|folder| folder.file_name().is_some_and(is_named));
    folders.any(|folder| folder.parent() == Some(&canonical(&env::temp_dir())))
}

impl Exports {
    pub(crate) fn original(&self, path: &Path) -> Option<&Original> {
        self.originals.get(path)
    }

    pub(crate) fn source(&mut self, original: Original, text: &[u8]) -> io::Result<PathBuf> {
        let path = self.write(&original.path, text)?;
        self.originals.insert(path.clone(), original);
        Ok(path)
    }

    /// Gives the canonical path of a file that has `text`, and is named much like `name`.
    pub(crate) fn write(&mut self, name: &Path, text: &[u8]) -> io::Result<PathBuf> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => none.insert(TempDir::with_prefix(FOLDER_PREFIX)?),
        };
        let mut path = fs::canonicalize(folder.path())?;
        for part in name.components().filter(|it| matches!(it, Component::Normal(_))) {
            fs::create_dir_all(&path)?;
            path.push(part.as_os_str().to_string_lossy().trim_matches(['<', '>']));
        }
        match fs::read(&path) {
            Ok(old) if old == text => return Ok(path),
            Ok(_) => fs::remove_file(&path)?,
            Err(_) => {}
        }
        OpenOptions::new().write(true).create_new(true).mode(0o444).open(&path)?.write_all(text)?;
        Ok(path)
    }
}
