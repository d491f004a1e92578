//! Sees to it that no output replaces an input or another output, by any name or link.
//!
//! Every file that is read is noted here, and every file is written through here. An output is
//! also claimed as early as its name is known, so that a clash stops the build before it has
//! written anything.

use std::collections::HashMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, fs, io};

use flint_source::FileKind;

use crate::error::cannot_write;
use crate::files::{self, Kind, folder_of};

/// The most links that Linux follows in one path.
const LINK_LIMIT: usize = 40;

/// The files of one build. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    inputs: HashMap<Identity, PathBuf>,
    /// These are identified afresh each time, since writing one makes it a new file.
    outputs: Vec<(Role, PathBuf)>,
}

/// What an output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Executable,
    /// What `opt`, `explore` or `reduce` makes.
    Result,
    /// What `lex` or `yacc` makes.
    Generated,
    Header,
    Trace,
    Dump,
    /// Whatever the shell has made standard output.
    StandardOutput,
}

/// What tells one file from another.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    File {
        device: u64,
        inode: u64,
    },
    /// Where writing would make a file.
    Vacancy {
        folder: PathBuf,
        name: OsString,
    },
}

impl Ledger {
    /// Fails if the file is to be written.
    pub(crate) fn note_input(&self, path: &Path) -> io::Result<()> {
        let Some(file @ Identity::File { .. }) = Identity::of(path) else { return Ok(()) };
        let mut entries = self.entries();
        if let Some((role, output)) = entries.outputs_at(&file).next() {
            return Err(clash(*role, output, format_args!("the source `{}`", path.display())));
        }
        entries.inputs.insert(file, path.into());
        Ok(())
    }

    /// The same for a file that C includes, which may be the header that is written for it.
    pub(crate) fn note_included(&self, path: &Path) -> io::Result<()> {
        let is_header = |file| self.entries().outputs_at(&file).any(|it| it.0 == Role::Header);
        if Identity::of(path).is_some_and(is_header) { Ok(()) } else { self.note_input(path) }
    }

    /// Fails if the file is an input, another output, or a source of some other program.
    pub(crate) fn claim(&self, role: Role, path: &Path) -> io::Result<()> {
        let Some(file) = Identity::of(path) else { return Ok(()) };
        let mut entries = self.entries();
        let may_be_sml = matches!(role, Role::StandardOutput | Role::Generated);
        let other_source = || fs::canonicalize(path).ok().filter(|it| !may_be_sml && is_source(it));
        if let Some(source) = entries.inputs.get(&file).cloned().or_else(other_source) {
            return Err(clash(role, path, format_args!("the source `{}`", source.display())));
        }
        let claim = (role, path.to_owned());
        if let Some((other, name)) = entries.outputs_at(&file).find(|&other| *other != claim) {
            return Err(clash(role, path, format_args!("{other} `{}`", name.display())));
        }
        if !entries.outputs.contains(&claim) {
            entries.outputs.push(claim);
        }
        Ok(())
    }

    pub(crate) fn write(&self, role: Role, path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.claim(role, path)?;
        let kind = if role == Role::Executable { Kind::Executable } else { Kind::Text };
        files::replace(path, bytes.as_ref(), kind).map_err(|error| cannot_write(path, &error))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn outputs_at(&self, file: &Identity) -> impl Iterator<Item = &(Role, PathBuf)> {
        self.outputs.iter().filter(move |(_, path)| Identity::of(path).as_ref() == Some(file))
    }
}

impl Identity {
    /// A device, a pipe or a terminal has none, since writing to it destroys nothing.
    fn of(path: &Path) -> Option<Self> {
        if let Ok(file) = fs::metadata(path) {
            return file.is_file().then(|| Self::File { device: file.dev(), inode: file.ino() });
        }
        let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
        let end = std::iter::successors(Some(path.to_owned()), follow).take(LINK_LIMIT).last()?;
        let folder = fs::canonicalize(folder_of(&end)).ok()?;
        Some(Self::Vacancy { folder, name: end.file_name()?.into() })
    }
}

/// Whether people write such files, and flintc does not. Then `-o` has swallowed a name.
fn is_source(path: &Path) -> bool {
    use FileKind::{Basis, C, CompilationManager, Grammar, Lexer, Sml};
    matches!(FileKind::of(path), Some(Sml | Basis | C | CompilationManager | Grammar | Lexer))
}

fn clash(role: Role, path: &Path, victim: fmt::Arguments<'_>) -> io::Error {
    io::Error::other(format!("{role} `{}` would replace {victim}", path.display()))
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Executable => "the executable",
            Self::Result | Self::Generated | Self::StandardOutput => "the output",
            Self::Header => "the header",
            Self::Trace => "the trace",
            Self::Dump => "the dump",
        })
    }
}
