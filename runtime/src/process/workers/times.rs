//! How long each worker has waited, for `gc-summary` and `fork.measure`.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use super::all;
use crate::process::system::now;

/// What a worker waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// A fork to steal, or the end of one that was stolen.
    Work,
    /// The others to stop, the leader to finish, or a share of the copying.
    Collection,
}

/// Only its worker writes these. Times are in nanoseconds.
pub struct Times {
    born: u64,
    /// When the wait for work that is under way began, or zero.
    idle_since: AtomicU64,
    waited: [AtomicU64; 2],
    /// The time in gangs, which is no part of the wait around it.
    helped: AtomicU64,
}

impl Times {
    pub fn new(is_idle: bool) -> Self {
        let born = now();
        let idle_since = AtomicU64::new(if is_idle { born } else { 0 });
        Self { born, idle_since, waited: <_>::default(), helped: <_>::default() }
    }

    pub fn during<T>(&self, wait: Wait, work: impl FnOnce() -> T) -> T {
        let (started, helped) = (now(), self.helped.load(Relaxed));
        if wait == Wait::Work {
            self.idle_since.store(started, Relaxed);
        }
        let result = work();
        if wait == Wait::Work {
            self.idle_since.store(0, Relaxed);
        }
        let waited = (now() - started).saturating_sub(self.helped.load(Relaxed) - helped);
        self.waited[wait as usize].fetch_add(waited, Relaxed);
        result
    }

    pub fn helping(&self, work: impl FnOnce()) {
        let started = now();
        work();
        let spent = now() - started;
        self.helped.fetch_add(spent, Relaxed);
        if self.idle_since.load(Relaxed) != 0 {
            self.idle_since.fetch_add(spent, Relaxed);
        }
    }

    /// Ends the wait with which all workers but the first are born.
    pub fn end_idleness(&self) {
        if let since @ 1.. = self.idle_since.swap(0, Relaxed) {
            self.waited[Wait::Work as usize].fetch_add(now().saturating_sub(since), Relaxed);
        }
    }
}

/// The time that all the workers have had.
pub fn available() -> u64 {
    all().iter().map(|worker| now() - worker.times.born).sum()
}

/// The time that all have spent on this wait.
pub fn total(wait: Wait) -> u64 {
    let of = |times: &Times| match times.idle_since.load(Relaxed) {
        since @ 1.. if wait == Wait::Work => now().saturating_sub(since),
        _ => 0,
    } + times.waited[wait as usize].load(Relaxed);
    all().iter().map(|worker| of(&worker.times)).sum()
}
