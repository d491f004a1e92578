//! Runs a program as a child that the user can treat as if it were this process.

use std::ffi::OsStr;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::ExitStatus;
use std::{fs, io, mem};

use rustix::process::{Pid, Resource, Rlimit, Signal};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

use super::witness::Witness;
use crate::Executable;

/// The signals that people send to a program, and that would end this process before its report.
const RELAYED: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// Runs the program with this name and these arguments, and waits for it to end.
pub(super) fn run(executable: &Executable, words: &[&OsStr]) -> io::Result<ExitStatus> {
    // Catching a signal that is ignored, as under `nohup`, would make it fatal to the child.
    let ignored = ignored_signals();
    let relayed = RELAYED.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    let mut signals = Signals::new(relayed.chain([SIGCHLD]))?;
    let loaded = executable.load()?;
    let mut witness = Witness::start();
    let mut child = loaded.command().arg0(words[0]).args(&words[1..]).spawn()?;
    loop {
        if let Some(ending) = child.try_wait()? {
            return Ok(ending);
        }
        let mut sent: Vec<_> = signals.wait().filter(|&it| it != SIGCHLD).collect();
        if sent.is_empty() && !witness.is_dead() {
            continue;
        }
        // The child has a signal for the group already. The old witness answers for all that come
        // until the new one is there.
        let old = mem::replace(&mut witness, Witness::start());
        sent.extend(signals.pending().filter(|&it| it != SIGCHLD));
        if old.has_seen_signal() {
            continue;
        }
        for signal in sent.into_iter().filter_map(Signal::from_named_raw) {
            _ = rustix::process::kill_process(Pid::from_child(&child), signal);
        }
    }
}

/// One bit for each, from signal 1 up.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

/// The status to exit with. If a signal ended the child, it ends this process too: a shell stops a
/// script only if the command that it was waiting for died of the interrupt.
pub(super) fn pass_on(ending: ExitStatus) -> u8 {
    let Some(signal) = ending.signal() else { return ending.code().unwrap_or_default() as u8 };
    // A core of this process would replace the program's.
    _ = rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    _ = signal_hook::low_level::emulate_default_handler(signal);
    128 + signal as u8
}
