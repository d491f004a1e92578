//! Tries one mutant at a time, so that a panic is caught, and a hang or a crash leaves its cause.
//!
//! Each mutant is a file before it is tried. Nothing can catch a stack overflow or stop a thread
//! that hangs, so those end the process, and the file stays.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, io, process, thread};

use super::target::{Target, Verdict};
use crate::process::about;

/// The place and message of the latest panic, on whatever thread, even if flintc caught it.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

pub(super) struct Harness {
    target: Target,
    mutant: PathBuf,
    /// Hears when each trial starts and ends.
    watchdog: Sender<()>,
}

impl Harness {
    pub(super) fn new(target: Target, folder: &Path, patience: Duration) -> io::Result<Self> {
        fs::create_dir_all(folder).map_err(about(folder))?;
        for (name, text) in target.language().companions() {
            fs::write(folder.join(name), text).map_err(about(folder))?;
        }
        panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            let message = panic.payload_as_str().unwrap_or_default().to_owned();
            *PANIC.lock().unwrap_or_else(PoisonError::into_inner) = Some((place, message));
        }));

        let mutant = folder.join("mutant").with_extension(target.language().extension());
        let (watchdog, events) = mpsc::channel();
        let culprit = mutant.clone();
        thread::spawn(move || {
            while events.recv().is_ok() {
                if events.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) {
                    println!("FAULT {}: still at work after {patience:?}", culprit.display());
                    process::exit(1);
                }
            }
        });
        Ok(Self { target, mutant, watchdog })
    }

    pub(super) fn judge(&self, text: &[u8]) -> io::Result<Verdict> {
        fs::write(&self.mutant, text).map_err(about(&self.mutant))?;
        _ = self.watchdog.send(());
        let verdict = panic::catch_unwind(AssertUnwindSafe(|| self.target.judge(&self.mutant)));
        _ = self.watchdog.send(());
        let panic = PANIC.lock().unwrap_or_else(PoisonError::into_inner).take();
        match (panic, verdict) {
            (None, Ok(verdict)) => verdict,
            (panic, _) => {
                let (place, report) = panic.unwrap_or_default();
                Ok(Verdict::Fault { gist: format!("a panic at {place}"), report })
            }
        }
    }

    /// Removes everything but the faults.
    pub(super) fn clear(self) -> io::Result<()> {
        let companions = self.target.language().companions().iter();
        let paths = companions.map(|(name, _)| self.mutant.with_file_name(name));
        paths
            .chain([self.mutant.clone()])
            .filter(|path| path.exists())
            .try_for_each(fs::remove_file)
    }
}
