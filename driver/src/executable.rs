//! A finished program: writing it to a file, and running it without one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{AtFlags, CWD, MemfdFlags, Mode, OFlags};

/// Everyone may run the file, as far as the umask allows.
const MODE: u32 = 0o777;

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
        let path = path.as_ref();
        // Renaming would replace `/dev/null` or a pipe, where the caller means to write to it.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, &self.bytes);
        }
        let folder = path.parent().filter(|folder| folder != &Path::new(""));
        let folder = folder.unwrap_or(Path::new("."));
        let mut names = tempfile::Builder::new();
        names.prefix(".flintc-");

        let temporary = match self.write_unnamed(folder, &names) {
            Ok(temporary) => temporary,
            // Not every file system has unnamed files. Any other failure happens again here.
            Err(_) => {
                let mut file = names.make_in(folder, create_new)?;
                file.as_file_mut().write_all(&self.bytes)?;
                file.into_temp_path()
            }
        };
        temporary.persist(path).map_err(|error| error.error)
    }

    /// Names the file only once it is whole, so that being killed meanwhile leaves nothing behind.
    fn write_unnamed(
        &self,
        folder: &Path,
        names: &tempfile::Builder,
    ) -> io::Result<tempfile::TempPath> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(MODE))?);
        file.write_all(&self.bytes)?;
        let link = |name: &Path| {
            Ok(rustix::fs::linkat(CWD, own_path(&file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        };
        Ok(names.make_in(folder, link)?.into_temp_path())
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

fn own_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn create_new(path: &Path) -> io::Result<File> {
    let flags = OFlags::CREATE | OFlags::EXCL | OFlags::WRONLY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::from_raw_mode(MODE))?.into())
}
