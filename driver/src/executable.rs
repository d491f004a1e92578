//! A finished program: writing it to a file, and running it without one.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use rustix::fs::MemfdFlags;

use crate::files::{self, Kind, own_path};

/// An ELF executable, with the runtime in it.
#[derive(Clone, PartialEq, Eq)]
pub struct Executable {
    bytes: Vec<u8>,
}

impl Executable {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes }
    }

    /// The contents of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Replaces the file at `path` in one step. Whatever goes wrong, an earlier file stays whole,
    /// and it may be running.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        files::replace(path.as_ref(), &self.bytes, Kind::Executable)
    }

    /// Puts the program in a file in memory, from which it can be run.
    ///
    /// # Errors
    ///
    /// If the system refuses.
    pub fn load(&self) -> io::Result<Loaded> {
        let mut file = File::from(rustix::fs::memfd_create("flintc", MemfdFlags::CLOEXEC)?);
        file.write_all(&self.bytes)?;
        Ok(Loaded { file })
    }
}

impl std::fmt::Debug for Executable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Executable({} bytes)", self.bytes.len())
    }
}

/// An [`Executable`] that is ready to run.
#[derive(Debug)]
pub struct Loaded {
    file: File,
}

impl Loaded {
    /// A command that runs the program. It can be started for as long as `self` lives.
    pub fn command(&self) -> Command {
        Command::new(own_path(&self.file))
    }
}
