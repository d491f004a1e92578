//! Which of a worker's open forks are on offer, and which have been stolen.
//!
//! Forks nest, so the open ones are a stack, and thieves take them oldest first. Two counts therefore
//! say everything: those below the first are stolen, and those from there to the second are on offer.
//! The counts share a word, so that each change is one atomic step.
//!
//! A fork stays open until it is joined. So its place is not used again while a thief has it, and a
//! thief may read the fork after it has won it. That leaves nothing for a stale count to get wrong.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::threads::AtomicU64;

#[derive(Default)]
pub struct Queue(AtomicU64);

/// The queue at one moment.
#[derive(Clone, Copy)]
pub struct Counts(u64);

const ONE_STOLEN: u64 = 1;
const ONE_OPEN: u64 = 1 << 32;

impl Counts {
    /// It is also the place of the oldest fork on offer.
    pub fn stolen(self) -> usize {
        self.0 as u32 as usize
    }

    /// It is also the place of the next fork.
    pub fn open(self) -> usize {
        (self.0 / ONE_OPEN) as usize
    }

    pub fn offered(self) -> usize {
        self.open() - self.stolen()
    }
}

impl Queue {
    pub fn counts(&self) -> Counts {
        Counts(self.0.load(Relaxed))
    }

    /// The owner offers the fork that it has written in the next place.
    pub fn offer(&self) {
        self.0.fetch_add(ONE_OPEN, Release);
    }

    /// The owner takes back its newest fork, unless that is stolen. Gives what is left.
    pub fn withdraw(&self) -> Option<Counts> {
        let without = |word| (Counts(word).offered() > 0).then(|| word - ONE_OPEN);
        self.0.fetch_update(AcqRel, Acquire, without).ok().map(|word| Counts(word - ONE_OPEN))
    }

    /// A thief takes the oldest fork on offer, if the counts are still as it has `seen` them.
    /// Gives its place.
    pub fn steal(&self, seen: Counts) -> Option<usize> {
        let take = || self.0.compare_exchange(seen.0, seen.0 + ONE_STOLEN, Acquire, Relaxed);
        (seen.offered() > 0 && take().is_ok()).then(|| seen.stolen())
    }

    /// The owner closes its newest fork, which a thief has finished. Gives what is left.
    pub fn join(&self) -> Counts {
        Counts(self.0.fetch_sub(ONE_OPEN + ONE_STOLEN, Relaxed) - ONE_OPEN - ONE_STOLEN)
    }
}
