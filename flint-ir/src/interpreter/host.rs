//! The world outside an interpreted program.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fmt;
use std::io::{self, IsTerminal, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;

use rustix::fs::{Mode, OFlags, SeekFrom};
use rustix::io::Errno as SystemErrno;
use rustix::time::{ClockId, clock_gettime};

/// One of Linux's error numbers. It displays as `strerror` words it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub i32);

impl fmt::Display for Errno {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = io::Error::from_raw_os_error(self.0).to_string();
        formatter.write_str(message.rsplit_once(" (os error").map_or(&message, |(words, _)| words))
    }
}

fn errno(error: SystemErrno) -> Errno {
    Errno(error.raw_os_error())
}

/// What the `sys` primitives reach. Each method means what the Linux call of its name means. The
/// provided ones describe a world with no files, no environment and no passage of time.
pub trait Host {
    /// Reads into `bytes`, and says how many were read.
    fn read(&mut self, descriptor: i64, bytes: &mut [u8]) -> Result<usize, Errno>;

    /// Writes from `bytes`, and says how many were written.
    fn write(&mut self, descriptor: i64, bytes: &[u8]) -> Result<usize, Errno>;

    /// The program's name, and then its arguments.
    fn arguments(&self) -> Vec<Vec<u8>>;

    /// Opens a file, and gives its descriptor.
    fn open(&mut self, _path: &[u8], _flags: u32, _mode: u32) -> Result<i64, Errno> {
        Err(errno(SystemErrno::NOENT))
    }

    /// Closes a descriptor.
    fn close(&mut self, _descriptor: i64) -> Result<(), Errno> {
        Ok(())
    }

    /// Moves a descriptor's position as `lseek` does, and gives the new one.
    fn seek(&mut self, _descriptor: i64, _offset: i64, _whence: i64) -> Result<i64, Errno> {
        Err(errno(SystemErrno::SPIPE))
    }

    /// Whether a descriptor is a terminal's.
    fn is_terminal(&self, _descriptor: i64) -> bool {
        false
    }

    /// The `NAME=value` entries of the environment.
    fn environment(&self) -> Vec<Vec<u8>> {
        Vec::new()
    }

    /// The result of [`sys.measure`](crate::Primitive::SystemMeasure).
    fn measure(&mut self, _which: i64) -> i64 {
        0
    }

    /// Hears of a collection, and of how many bytes the program could still reach. Each object
    /// counts as a word and its contents, a field as a word, and a number in a sequence as itself.
    fn collected(&mut self, _bytes: u64) {}
}

/// A host with three standard streams in memory and nothing else, so that runs repeat exactly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CapturingHost {
    /// The program's name, and then its arguments.
    pub arguments: Vec<Vec<u8>>,
    /// What is still to be read from standard input.
    pub stdin: VecDeque<u8>,
    /// What has been written to standard output.
    pub stdout: Vec<u8>,
    /// What has been written to standard error.
    pub stderr: Vec<u8>,
}

impl Default for CapturingHost {
    fn default() -> Self {
        let (stdin, stdout, stderr) = Default::default();
        Self { arguments: vec![b"program".to_vec()], stdin, stdout, stderr }
    }
}

impl Host for CapturingHost {
    fn read(&mut self, descriptor: i64, bytes: &mut [u8]) -> Result<usize, Errno> {
        match descriptor {
            0 => self.stdin.read(bytes).map_err(|_| errno(SystemErrno::IO)),
            _ => Err(errno(SystemErrno::BADF)),
        }
    }

    fn write(&mut self, descriptor: i64, bytes: &[u8]) -> Result<usize, Errno> {
        match descriptor {
            1 => self.stdout.extend_from_slice(bytes),
            2 => self.stderr.extend_from_slice(bytes),
            _ => return Err(errno(SystemErrno::BADF)),
        }
        Ok(bytes.len())
    }

    fn arguments(&self) -> Vec<Vec<u8>> {
        self.arguments.clone()
    }
}

/// The host that is this process: its standard streams, files, environment and clocks.
///
/// The program has descriptors of its own, so it cannot close or read those of the compiler. All
/// processor time counts as user time.
#[derive(Debug)]
pub struct SystemHost {
    arguments: Vec<Vec<u8>>,
    descriptors: Vec<Option<OwnedFd>>,
}

impl SystemHost {
    /// A host for a program with this name and these arguments.
    pub fn new(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let standard = [
            io::stdin().as_fd().try_clone_to_owned(),
            io::stdout().as_fd().try_clone_to_owned(),
            io::stderr().as_fd().try_clone_to_owned(),
        ];
        Self {
            arguments: arguments.into_iter().map(|argument| argument.into().into_vec()).collect(),
            descriptors: standard.map(Result::ok).into(),
        }
    }

    fn file(&self, descriptor: i64) -> Result<&OwnedFd, Errno> {
        let file = self.descriptors.get(descriptor as usize).and_then(Option::as_ref);
        file.ok_or(errno(SystemErrno::BADF))
    }
}

impl Host for SystemHost {
    fn read(&mut self, descriptor: i64, bytes: &mut [u8]) -> Result<usize, Errno> {
        rustix::io::read(self.file(descriptor)?, bytes).map_err(errno)
    }

    fn write(&mut self, descriptor: i64, bytes: &[u8]) -> Result<usize, Errno> {
        rustix::io::write(self.file(descriptor)?, bytes).map_err(errno)
    }

    fn arguments(&self) -> Vec<Vec<u8>> {
        self.arguments.clone()
    }

    fn open(&mut self, path: &[u8], flags: u32, mode: u32) -> Result<i64, Errno> {
        let (flags, mode) = (OFlags::from_bits_retain(flags), Mode::from_bits_retain(mode));
        let file = rustix::fs::open(path, flags, mode).map_err(errno)?;
        let descriptor = self.descriptors.iter().position(Option::is_none).unwrap_or_else(|| {
            self.descriptors.push(None);
            self.descriptors.len() - 1
        });
        self.descriptors[descriptor] = Some(file);
        Ok(descriptor as i64)
    }

    fn close(&mut self, descriptor: i64) -> Result<(), Errno> {
        self.file(descriptor)?;
        self.descriptors[descriptor as usize] = None;
        Ok(())
    }

    fn seek(&mut self, descriptor: i64, offset: i64, whence: i64) -> Result<i64, Errno> {
        let from = match whence {
            0 => SeekFrom::Start(offset as u64),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(errno(SystemErrno::INVAL)),
        };
        Ok(rustix::fs::seek(self.file(descriptor)?, from).map_err(errno)? as i64)
    }

    fn is_terminal(&self, descriptor: i64) -> bool {
        self.file(descriptor).is_ok_and(IsTerminal::is_terminal)
    }

    fn environment(&self) -> Vec<Vec<u8>> {
        let entry =
            |(name, value): (OsString, OsString)| [name.into_vec(), value.into_vec()].join(&b'=');
        std::env::vars_os().map(entry).collect()
    }

    fn measure(&mut self, which: i64) -> i64 {
        let time = match which {
            0 => clock_gettime(ClockId::Realtime),
            1 => clock_gettime(ClockId::Monotonic),
            2 => clock_gettime(ClockId::ProcessCPUTime),
            _ => return 0,
        };
        time.tv_sec * 1_000_000_000 + time.tv_nsec
    }
}
