//! How workers wait for each other: for the heap, for a collection's end, and for work.
//!
//! A worker is *inside* while it may touch the heap, and *outside* while it looks for work, waits or
//! runs C. To collect, one becomes the *leader*, and waits until all others are outside. None can come
//! in until it resumes. Meanwhile it may open a *gang*, which those who are waiting anyway join.
//!
//! Every agreement here is Dekker's: each side writes its own word, passes a fence, and reads the
//! other's, so at least one sees the other. Going out and in thus touches no shared word.

use alloc::boxed::Box;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use super::threads::{AtomicBool, AtomicU32, Futex, Patience, fence};

pub struct Team {
    members: Box<[Member]>,
    cores: usize,
    /// One more than the leader's number, or zero.
    leader: Alone<AtomicU32>,
    /// How many helpers are in the gang, plus [`OPEN`] while more may join.
    gang: Alone<AtomicU32>,
    /// How many are awake and look for work.
    searchers: Alone<AtomicU32>,
    /// How many have given that up.
    sleepers: AtomicU32,
}

/// A value with a pair of cache lines to itself, since processors fetch them in pairs.
#[derive(Default)]
#[repr(align(128))]
pub struct Alone<T>(pub T);

#[derive(Default)]
#[repr(align(128))]
struct Member {
    is_inside: AtomicBool,
    /// [`AWAKE`], or what it sleeps for.
    bell: Futex,
}

const OPEN: u32 = 1 << 31;

const AWAKE: u32 = 0;
/// It sleeps until a step of a collection.
const PARKED: u32 = 1;
/// It sleeps until there is work.
const IDLE: u32 = 2;

/// What a worker that waits is to do in a gang. It returns only once all the gang's work is done.
pub trait Help: Fn() + Copy {}
impl<F: Fn() + Copy> Help for F {}

impl Team {
    /// All start outside.
    pub fn new(size: usize, cores: usize) -> Self {
        let members = (0..size).map(|_| Member::default()).collect();
        let (leader, gang, searchers, sleepers) = Default::default();
        Self { members, cores, leader, gang, searchers, sleepers }
    }

    /// Whether the workers have to take turns on the cores.
    pub fn is_crowded(&self) -> bool {
        self.members.len() > self.cores
    }

    pub fn is_stopping(&self) -> bool {
        self.leader.0.load(Acquire) != 0
    }

    pub fn is_inside(&self, me: usize) -> bool {
        self.members[me].is_inside.load(Relaxed)
    }

    pub fn leave(&self, me: usize) {
        self.members[me].is_inside.store(false, Release);
        self.ring_leader();
    }

    /// Comes inside, once no collection is under way.
    pub fn enter(&self, me: usize, help: impl Help) {
        loop {
            self.members[me].is_inside.store(true, Relaxed);
            fence(SeqCst);
            if !self.is_stopping() {
                return;
            }
            self.leave(me);
            while self.is_stopping() {
                self.wait(me, || !self.is_stopping() || self.wants_help());
                self.help(help);
            }
        }
    }

    /// Makes a worker that is inside the leader, unless another is. The others must soon notice
    /// `interrupt`, and leave. Says whether any was inside.
    pub fn stop(&self, me: usize, interrupt: impl FnOnce()) -> Option<bool> {
        self.leader.0.compare_exchange(0, me as u32 + 1, Acquire, Relaxed).ok()?;
        fence(SeqCst);
        interrupt();
        let mut was_any_inside = false;
        for (_, other) in self.members.iter().enumerate().filter(|&(number, _)| number != me) {
            if other.is_inside.load(Acquire) {
                was_any_inside = true;
                self.wait(me, || !other.is_inside.load(Acquire));
            }
        }
        Some(was_any_inside)
    }

    /// The leader lets the others in again.
    pub fn resume(&self) {
        self.leader.0.store(0, Release);
        self.ring(PARKED, usize::MAX);
    }

    /// The leader does `work` along with whoever joins, and returns when all have finished. Waking a
    /// worker takes long, so that is only done for work that `is_long`.
    pub fn lead_gang(&self, me: usize, is_long: bool, work: impl FnOnce()) {
        self.gang.0.store(OPEN, Release);
        if is_long {
            let wanted = self.cores - 1;
            self.ring(IDLE, wanted - self.ring(PARKED, wanted));
        }
        work();
        self.gang.0.fetch_and(!OPEN, Relaxed);
        self.wait(me, || self.gang.0.load(Acquire) == 0);
    }

    fn wants_help(&self) -> bool {
        self.has_vacancy(self.gang.0.load(Relaxed))
    }

    /// A helper that had no core would only hold the others up.
    fn has_vacancy(&self, gang: u32) -> bool {
        gang & OPEN != 0 && ((gang & !OPEN) as usize) < self.cores - 1
    }

    /// Joins the gang if it can, and says whether it did.
    fn help(&self, help: impl Help) -> bool {
        let join = |gang| self.has_vacancy(gang).then_some(gang + 1);
        let has_joined = self.gang.0.fetch_update(Acquire, Relaxed, join).is_ok();
        if has_joined {
            help();
            self.gang.0.fetch_and(!OPEN, Relaxed);
            self.gang.0.fetch_sub(1, Release);
            self.ring_leader();
        }
        has_joined
    }

    /// A worker that is outside calls `look` until it finds something. It may sleep while nothing
    /// `is_offered` and its own wait is not over, which [`Self::announce`] and [`Self::wake`] must end.
    pub fn search<T>(
        &self,
        me: usize,
        mut look: impl FnMut() -> Option<T>,
        is_offered: impl Fn() -> bool,
        is_over: impl Fn() -> bool,
        help: impl Help,
    ) -> T {
        self.searchers.0.fetch_add(1, Relaxed);
        let mut patience = Patience::new(self.is_crowded());
        let found = loop {
            if let Some(found) = look() {
                break found;
            }
            if !self.help(help) {
                if patience.pause() {
                    continue;
                }
                self.sleepers.fetch_add(1, Relaxed);
                self.searchers.0.fetch_sub(1, AcqRel);
                self.sleep_unless(me, IDLE, || is_offered() || is_over() || self.wants_help());
                self.searchers.0.fetch_add(1, Relaxed);
                self.sleepers.fetch_sub(1, Relaxed);
            }
            patience = Patience::new(self.is_crowded());
        };
        // Nobody has been woken for what was offered while this one searched.
        if self.searchers.0.fetch_sub(1, AcqRel) == 1 {
            fence(SeqCst);
            if is_offered() {
                self.announce();
            }
        }
        found
    }

    /// Sees to it that some idle worker notices what has just been offered.
    #[inline]
    pub fn announce(&self) {
        fence(SeqCst);
        if self.searchers.0.load(Acquire) == 0 && self.sleepers.load(Relaxed) != 0 {
            self.ring(IDLE, 1);
        }
    }

    /// Tells a searcher that its own wait is over.
    pub fn wake(&self, number: usize) {
        fence(SeqCst);
        self.members[number].ring(IDLE);
    }

    fn wait(&self, me: usize, is_over: impl Fn() -> bool) {
        let mut patience = Patience::new(self.is_crowded());
        while !is_over() {
            if !patience.pause() {
                self.sleep_unless(me, PARKED, &is_over);
            }
        }
    }

    fn sleep_unless(&self, me: usize, reason: u32, is_needless: impl FnOnce() -> bool) {
        let bell = &self.members[me].bell;
        bell.word.swap(reason, AcqRel);
        fence(SeqCst);
        if !is_needless() {
            bell.wait(reason);
        }
        bell.word.swap(AWAKE, AcqRel);
    }

    fn ring_leader(&self) {
        fence(SeqCst);
        if let Some(leader) = self.leader.0.load(Relaxed).checked_sub(1) {
            self.members[leader as usize].ring(PARKED);
        }
    }

    /// Wakes at most so many of those who sleep for this reason, and says how many that was.
    fn ring(&self, reason: u32, most: usize) -> usize {
        fence(SeqCst);
        self.members.iter().filter(|member| member.ring(reason)).take(most).count()
    }
}

impl Member {
    fn ring(&self, reason: u32) -> bool {
        let word = &self.bell.word;
        let sleeps = word.load(Relaxed) == reason
            && word.compare_exchange(reason, AWAKE, AcqRel, Relaxed).is_ok();
        if sleeps {
            self.bell.wake();
        }
        sleeps
    }
}
