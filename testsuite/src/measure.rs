//! The processor time, peak memory and instructions of a command.
//!
//! GNU `time` takes the first two. A child of this process would not do, because Linux counts the memory of
//! the process that a program replaces in that program's peak.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use crate::process::{self, Finished};

/// What `time` can resolve. No measurement is less, so that ratios are finite.
const TICK: f64 = 0.01;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// User and system time, of all threads and children.
    pub seconds: f64,
    /// Seconds by the clock, which is finer than what `time` gives.
    pub elapsed: f64,
    /// The peak resident size.
    pub bytes: f64,
}

/// Runs `command`. It has a cost only if it succeeds.
pub(crate) fn measure(
    command: &Command,
    patience: Duration,
) -> io::Result<(Finished, Option<Cost>)> {
    let record = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["--format", "%U %S %M", "--output"]).arg(record.path());
    timed.arg(command.get_program()).args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        timed.current_dir(folder);
    }
    let start = Instant::now();
    let finished = process::run(&mut timed, None, patience)
        .map_err(|error| io::Error::other(format!("{error} (GNU time must be installed)")))?;
    let elapsed = start.elapsed().as_secs_f64();
    if finished.ending.code() != Some(0) {
        return Ok((finished, None));
    }
    let text = fs::read_to_string(&record)?;
    match text.split_whitespace().flat_map(str::parse).collect::<Vec<f64>>()[..] {
        [user, system, kilobytes] => {
            let cost =
                Cost { seconds: TICK.max(user + system), elapsed, bytes: kilobytes * 1024.0 };
            Ok((finished, Some(cost)))
        }
        _ => Err(io::Error::other(format!("cannot read what `time` wrote: {text}"))),
    }
}

/// Runs `command` under Valgrind, whose count is the same whatever else the machine is doing.
pub(crate) fn count_instructions(command: &Command, patience: Duration) -> io::Result<f64> {
    let record = tempfile::NamedTempFile::new()?;
    let mut counted = Command::new("valgrind");
    counted.args(["--tool=cachegrind", "--cache-sim=no"]);
    counted.arg(format!("--cachegrind-out-file={}", record.path().display()));
    counted.arg(command.get_program()).args(command.get_args());
    let finished = process::run(&mut counted, None, patience)
        .map_err(|error| io::Error::other(format!("{error} (Valgrind must be installed)")))?;
    let text = fs::read_to_string(&record)?;
    let count = text.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok());
    count.filter(|_| finished.ending.code() == Some(0)).ok_or_else(|| {
        io::Error::other(format!("{}:\n{}", finished.ending, process::excerpt(&finished.output)))
    })
}
