//! Runs commands that may crash, hang or print without end.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, prlimit};

/// The largest file that a command may write, its output included.
const FILE_BYTES: u64 = 1 << 30;

/// The compiler under test.
#[derive(Clone, Debug, clap::Args)]
pub struct Flintc {
    /// The flintc to use [default: the one built into this command]
    #[arg(long = "flintc", value_name = "PATH")]
    path: Option<PathBuf>,
    /// More flags for it, separated by spaces
    #[arg(long, default_value = "", allow_hyphen_values = true, hide_default_value = true)]
    flags: String,
}

impl Flintc {
    pub(crate) fn command(&self) -> io::Result<Command> {
        let Some(path) = &self.path else {
            let mut command = Command::new(env::current_exe()?);
            command.arg("flintc");
            return Ok(command);
        };
        Ok(Command::new(path::absolute(path)?))
    }

    pub(crate) fn flags(&self) -> impl Iterator<Item = &str> {
        self.flags.split_whitespace()
    }
}

/// How a command ended, and what it wrote to standard output and standard error, interleaved.
pub(crate) struct Finished {
    pub ending: Ending,
    pub output: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Status(ExitStatus),
    TimedOut,
}

impl Ending {
    pub(crate) fn code(self) -> Option<i32> {
        match self {
            Self::Status(status) => status.code(),
            Self::TimedOut => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => status.fmt(formatter),
            Self::TimedOut => formatter.write_str("timed out"),
        }
    }
}

/// Runs `command` with a file as its input. After `patience` it is killed, with its children.
pub(crate) fn run(
    command: &mut Command,
    input: Option<&Path>,
    patience: Duration,
) -> io::Result<Finished> {
    let mut capture = tempfile::tempfile()?;
    let input = input.map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from);
    command.stdin(input).stdout(capture.try_clone()?).stderr(capture.try_clone()?).process_group(0);
    let mut child = command.spawn().map_err(about(command.get_program().as_ref()))?;
    let process = Pid::from_child(&child);
    // The limit on time still holds if we are interrupted. Setting one fails if the child is gone.
    for (resource, most) in [(Resource::Fsize, FILE_BYTES), (Resource::Cpu, 4 * patience.as_secs())]
    {
        _ = prlimit(Some(process), resource, Rlimit { current: Some(most), maximum: Some(most) });
    }

    let (running, ended) = mpsc::channel::<()>();
    let watchdog = thread::spawn(move || {
        ended.recv_timeout(patience) == Err(RecvTimeoutError::Timeout)
            && kill_process_group(process, Signal::KILL).is_ok()
    });
    let status = child.wait()?;
    drop(running);
    let is_late = watchdog.join().expect("the watchdog should not panic");

    let mut output = Vec::new();
    capture.rewind()?;
    capture.read_to_end(&mut output)?;
    Ok(Finished { ending: if is_late { Ending::TimedOut } else { Ending::Status(status) }, output })
}

/// The entries of a folder, in the order of their names.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(about(folder))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Makes an error name the file that it is about.
pub(crate) fn about(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The first lines of some output, indented.
pub(crate) fn excerpt(output: &[u8]) -> String {
    const LINES: usize = 24;
    const COLUMNS: usize = 200;
    let text = String::from_utf8_lossy(output);
    let mut shown: String =
        text.lines().take(LINES).map(|line| format!("    {line:.COLUMNS$}\n")).collect();
    if text.lines().nth(LINES).is_some() {
        shown += "    ...\n";
    }
    shown
}
