//! The `fork.*` primitives: offering a fork, stealing one, and deciding which are worth offering.
//!
//! An offer costs as much as a dozen calls, so a program that forks at every call must make few. A
//! worker offers every fork until it has taken back several in a row that were *brief*, while it has
//! older ones still on offer. Forks that deep are too small to steal, and thieves have better. It offers
//! again once it takes back one that was not brief, or is short of offers.
//!
//! So a program whose tasks are long offers them all, and one whose tasks are tiny offers a chain of nested
//! ones each time that a long one ends, which costs a few percent. A fork that is not offered stays
//! sequential, though its sides can offer forks of their own.

use core::mem;
use core::ptr;
use core::slice;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU64, AtomicUsize, fence};

use super::queue::{Counts, Queue};
use super::team::Alone;
use super::threads::{cycles, spin_until};
use super::times::{self, Wait};
use super::{HAVE_STARTED, Worker, all, current, ending, team};
use crate::process::mapping::Mapping;
use crate::process::output::fail;
use crate::process::{real, system};

/// A fork that is over within so many cycles is brief.
const BRIEF_CYCLES: u64 = 80_000;

/// So many brief forks in a row end the offering.
const BRIEF_RUN: usize = 6;

/// A worker is short of offers if it has fewer than this.
const RESERVE: usize = 2;

/// A thief leaves a fork alone for so many cycles, which is about what stealing it would cost.
const RIPE_CYCLES: u64 = 3_000;

/// With forced steals, an offer waits so many cycles for a thief.
const FORCING_CYCLES: u64 = 300_000;

/// The most open forks of one worker. Deeper ones are not offered.
const CAPACITY: usize = 1 << 20;

/// The option `force-steals`.
static IS_FORCED: AtomicBool = AtomicBool::new(false);

/// A worker's open forks.
pub(super) struct Forks {
    queue: Alone<Queue>,
    places: &'static [Fork],
    own: Alone<Own>,
}

/// What only the worker itself changes, or a collection.
#[derive(Default)]
struct Own {
    /// How many of the oldest forks have jobs that a collection has seen.
    seen: AtomicUsize,
    /// How many of the latest that it took back were brief.
    brief_run: AtomicUsize,
    offers: AtomicUsize,
    steals: AtomicUsize,
    most_open: AtomicUsize,
}

/// Its address is a ticket.
pub(in crate::process) struct Fork {
    /// A root, until it is taken.
    job: AtomicUsize,
    offered_at: AtomicU64,
    owner: AtomicU16,
    /// The owner's rounding mode, and while the job runs, the thief's own.
    rounding: AtomicU8,
    is_finished: AtomicBool,
}

pub(super) fn set_forced(is_forced: bool) {
    IS_FORCED.store(is_forced, Relaxed);
}

impl Forks {
    pub fn new(has_thieves: bool) -> Self {
        let memory = has_thieves.then(|| Mapping::new(CAPACITY * size_of::<Fork>())).flatten();
        let places = memory.as_ref().map_or(&[][..], |memory| {
            // SAFETY: zeros are a fork, and the mapping is kept for good.
            unsafe { slice::from_raw_parts(memory.start() as *const Fork, CAPACITY) }
        });
        mem::forget(memory);
        Self { queue: Alone::default(), places, own: Alone::default() }
    }

    fn counts(&self) -> Counts {
        self.queue.0.counts()
    }

    /// # Safety
    ///
    /// As for [`Worker::visit_jobs`].
    pub unsafe fn visit_jobs(&self, only_recent: bool, mut visit: impl FnMut(*mut usize)) {
        let open = self.counts().open();
        let first = if only_recent { self.own.0.seen.load(Relaxed).min(open) } else { 0 };
        self.places[first..open].iter().for_each(|fork| visit(fork.job.as_ptr()));
        self.own.0.seen.store(open, Relaxed);
    }
}

/// Changes a word that no other thread does, without the cost of an atomic step.
fn update(word: &AtomicUsize, change: impl FnOnce(usize) -> usize) {
    word.store(change(word.load(Relaxed)), Relaxed);
}

pub(in crate::process) unsafe extern "C" fn offer(job: usize, serve: usize) -> u64 {
    let me = current();
    let (Forks { queue: Alone(queue), places, own: Alone(own) }, team) = (&me.forks, team());
    let open = queue.counts().open();
    // A thief might need a lock that this worker holds, and would be waited for.
    let may_offer = me.holds.load(Relaxed) == 0 && !ending::is_orphaned();
    let Some(fork) = places.get(open).filter(|_| may_offer) else {
        me.forks_wanted().store(0, Relaxed);
        return 0;
    };
    // SAFETY: the operand is such a closure, and only this worker writes the word.
    unsafe {
        if !HAVE_STARTED.load(Relaxed) {
            super::start(serve);
        }
        (*me.state).is_shared = 1;
    }
    let now = cycles();
    fork.job.store(job, Relaxed);
    fork.offered_at.store(now, Relaxed);
    fork.owner.store(me.number as u16, Relaxed);
    fork.rounding.store(real::rounding_mode() as u8, Relaxed);
    fork.is_finished.store(false, Relaxed);
    update(&own.seen, |seen| seen.min(open));
    update(&own.offers, |offers| offers + 1);
    update(&own.most_open, |most| most.max(open + 1));
    queue.offer();
    team.announce();
    if IS_FORCED.load(Relaxed) {
        let is_late = || cycles().wrapping_sub(now) > FORCING_CYCLES;
        spin_until(|| queue.counts().offered() == 0 || team.is_stopping() || is_late());
    }
    1
}

pub(in crate::process) extern "C" fn withdraw() -> u64 {
    let me = current();
    let Some(left) = me.forks.queue.0.withdraw() else { return 0 };
    let is_brief = || {
        let offered_at = me.forks.places[left.open()].offered_at.load(Relaxed);
        cycles().wrapping_sub(offered_at) < BRIEF_CYCLES && !IS_FORCED.load(Relaxed)
    };
    let run = &me.forks.own.0.brief_run;
    update(run, |run| if left.offered() >= RESERVE && is_brief() { run + 1 } else { 0 });
    if run.load(Relaxed) < BRIEF_RUN {
        me.forks_wanted().store(1, Relaxed);
    } else if me.forks_wanted().load(Relaxed) != 0 {
        // A thief sets it after each steal, and that must not be lost.
        me.forks_wanted().store(0, Relaxed);
        fence(SeqCst);
        if me.forks.counts().offered() < RESERVE {
            me.forks_wanted().store(1, Relaxed);
        }
    }
    note_closed(me, left);
    1
}

/// Every task comes from the first worker's forks, so once it has none open it is alone.
fn note_closed(me: &Worker, left: Counts) {
    if me.number == 0 && left.open() == 0 {
        // SAFETY: only this worker writes the word.
        unsafe { (*me.state).is_shared = 0 };
    }
}

pub(in crate::process) unsafe extern "C" fn await_work(joins: u64) -> *const Fork {
    let me = current();
    let newest = (joins != 0).then(|| &me.forks.places[me.forks.counts().open() - 1]);
    let is_joined = || newest.is_some_and(|fork| fork.is_finished.load(Acquire));
    if !is_joined() {
        if ending::is_orphaned() {
            fail(format_args!(
                "a child process cannot leave the task that forked it: it must exit"
            ));
        }
        let mut victim = me.number;
        let look = || if is_joined() { Some(None) } else { steal(me, &mut victim).map(Some) };
        let is_offered = || all().iter().any(|worker| worker.forks.counts().offered() > 0);
        team().leave(me.number);
        let search = || team().search(me.number, look, is_offered, is_joined, super::help);
        let stolen = me.times.during(Wait::Work, search);
        super::enter();
        if let Some(fork) = stolen {
            return fork;
        }
    }
    note_closed(me, me.forks.queue.0.join());
    me.forks_wanted().store(1, Relaxed);
    ptr::null()
}

/// Tries each worker once, from the one after the last `victim`, so that thieves spread out.
fn steal(me: &Worker, victim: &mut usize) -> Option<&'static Fork> {
    let workers = all();
    (0..workers.len()).find_map(|_| {
        *victim = if *victim + 1 == workers.len() { 0 } else { *victim + 1 };
        let Worker { forks, .. } = &workers[*victim];
        let seen = Some(forks.counts()).filter(|seen| seen.offered() > 0)?;
        let age = cycles().wrapping_sub(forks.places[seen.stolen()].offered_at.load(Relaxed));
        if age < RIPE_CYCLES && !IS_FORCED.load(Relaxed) {
            return None;
        }
        let fork = &forks.places[forks.queue.0.steal(seen)?];
        fence(SeqCst);
        workers[*victim].forks_wanted().store(1, Relaxed);
        update(&me.forks.own.0.steals, |steals| steals + 1);
        Some(fork)
    })
}

pub(in crate::process) extern "C" fn take(fork: &Fork) -> usize {
    exchange_rounding(fork);
    fork.job.swap(0, Relaxed)
}

pub(in crate::process) extern "C" fn finish(fork: &Fork) {
    exchange_rounding(fork);
    let owner = fork.owner.load(Relaxed);
    fork.is_finished.store(true, Release);
    team().wake(owner.into());
}

fn exchange_rounding(fork: &Fork) {
    let (own, wanted) = (real::rounding_mode(), fork.rounding.load(Relaxed).into());
    if own != wanted {
        fork.rounding.store(own as u8, Relaxed);
        real::set_rounding_mode(wanted);
    }
}

pub(in crate::process) extern "C" fn measure(which: i64) -> u64 {
    let own = || all().iter().map(|worker| &worker.forks.own.0);
    match which {
        0 => system::preserving_errno(super::reported) as u64,
        1 => current().number as u64,
        2 => own().map(|own| own.offers.load(Relaxed) as u64).sum(),
        3 => own().map(|own| own.steals.load(Relaxed) as u64).sum(),
        4 => times::total(Wait::Work),
        5 => times::available().saturating_sub(times::total(Wait::Work)),
        6 => own().map(|own| own.most_open.load(Relaxed) as u64).max().unwrap_or(0),
        _ => 0,
    }
}
