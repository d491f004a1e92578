//! Writing files so that a failure, a full disk or a signal leaves nothing half made.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use tempfile::{Builder, TempDir, TempPath};

/// What may be done with a new file, as far as the umask allows.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Text = 0o666,
    Executable = 0o777,
}

/// Replaces the file at `path` in one step. Whatever goes wrong, an earlier file stays whole.
///
/// An executable is a new file, as a linker's is. Text is a new version of the earlier file, so it
/// goes where a link leads, and keeps the permissions.
pub(crate) fn replace(path: &Path, bytes: &[u8], kind: Kind) -> io::Result<()> {
    // Renaming would replace `/dev/null`, `/dev/stdout` or a pipe, where the caller means to write to it.
    let is_descriptor = [fs::read_link(path), fs::canonicalize(folder_of(path))]
        .into_iter()
        .any(|place| place.is_ok_and(|place| place.starts_with("/proc")));
    match (fs::metadata(path), kind) {
        (Ok(earlier), _) if is_descriptor || !earlier.is_file() => fs::write(path, bytes),
        (Ok(earlier), Kind::Text) => {
            let path = fs::canonicalize(path)?;
            let temporary = match write_beside(&path, bytes, kind) {
                // The file may be writable where its folder is not.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    return fs::write(path, bytes);
                }
                written => written?,
            };
            fs::set_permissions(&temporary, earlier.permissions())?;
            Ok(temporary.persist(path)?)
        }
        _ => Ok(write_beside(path, bytes, kind)?.persist(path)?),
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."))
}

fn write_beside(path: &Path, bytes: &[u8], kind: Kind) -> io::Result<TempPath> {
    let folder = folder_of(path);
    let mut names = Builder::new();
    names.prefix(".flintc-");

    // Not every file system has unnamed files. Any other failure happens again the second way.
    write_unnamed(folder, &names, bytes, kind).or_else(|_| {
        let mut file =
            names.make_in(folder, |name| open(name, OFlags::CREATE | OFlags::EXCL, kind))?;
        file.as_file_mut().write_all(bytes)?;
        Ok(file.into_temp_path())
    })
}

/// Names the file only once it is whole, so that being killed meanwhile leaves nothing behind.
fn write_unnamed(folder: &Path, names: &Builder, bytes: &[u8], kind: Kind) -> io::Result<TempPath> {
    let mut file = open(folder, OFlags::TMPFILE, kind)?;
    file.write_all(bytes)?;
    let link = |name: &Path| {
        Ok(rustix::fs::linkat(CWD, own_path(&file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    };
    Ok(names.make_in(folder, link)?.into_temp_path())
}

fn open(path: &Path, flags: OFlags, kind: Kind) -> io::Result<File> {
    let flags = flags | OFlags::WRONLY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::from_raw_mode(kind as u32))?.into())
}

/// A name for an open file, which need have no other.
pub(crate) fn own_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// A temporary folder, for other programs to work in, that goes even if this process is killed.
pub(crate) struct Scratch {
    folder: TempDir,
    /// Removes the folder when its input ends, as it does however we do. Without a shell there is none.
    sweeper: Option<Child>,
}

impl Scratch {
    pub(crate) fn new() -> io::Result<Self> {
        let folder = Builder::new().prefix("flintc-").tempdir()?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r line; rm -rf -- "$0""#]).arg(folder.path());
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, it does not hear the terminal's interrupt.
        Ok(Self { folder, sweeper: shell.process_group(0).spawn().ok() })
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input first.
        _ = self.sweeper.as_mut().map(Child::wait);
    }
}
