//! Runs the workers' queue and their handshakes under `loom`, which tries the orders in which threads
//! can run and the stale values that they can read. It fails on a data race, and if all threads sleep.

extern crate alloc;

#[path = "../src/process/workers/queue.rs"]
mod queue;
#[path = "../src/process/workers/team.rs"]
#[allow(dead_code, reason = "only the runtime asks some of its questions")]
mod team;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use loom::cell::Cell;
use loom::sync::Arc;
use loom::thread;
use queue::Queue;
use team::Team;
use threads::{AtomicBool, AtomicU32};

mod threads {
    use std::sync::atomic::Ordering::Relaxed;

    pub use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};
    use loom::sync::{Condvar, Mutex};

    /// As in the kernel, a lock keeps a waker from coming between the comparison and the sleep.
    #[derive(Default)]
    pub struct Futex {
        pub word: AtomicU32,
        lock: Mutex<()>,
        sleeper: Condvar,
    }

    impl Futex {
        pub fn wait(&self, value: u32) {
            let guard = self.lock.lock().unwrap();
            if self.word.load(Relaxed) == value {
                drop(self.sleeper.wait(guard));
            }
        }

        pub fn wake(&self) {
            let _guard = self.lock.lock().unwrap();
            self.sleeper.notify_one();
        }
    }

    /// With none, every wait can be a sleep, which a lost wake-up never ends.
    pub struct Patience;

    impl Patience {
        pub fn new(_is_crowded: bool) -> Self {
            Self
        }

        pub fn pause(&mut self) -> bool {
            loom::thread::yield_now();
            false
        }
    }
}

/// Runs `work` on so many threads, which share what `make` gives, and then `check`.
fn model<T: 'static>(
    (threads, preemptions): (usize, usize),
    make: fn() -> T,
    work: fn(&T, usize),
    check: fn(&T),
) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        let shared = Arc::new(make());
        let spawn = |me| {
            let shared = Arc::clone(&shared);
            thread::spawn(move || work(&shared, me))
        };
        let others: Vec<_> = (1..threads).map(spawn).collect();
        work(&shared, 0);
        others.into_iter().for_each(|other| other.join().unwrap());
        check(&shared);
    });
}

/// A worker's forks, which count how often they are run.
struct Forks {
    queue: Queue,
    /// The number of the fork in each place.
    places: [Cell<usize>; 2],
    is_finished: [AtomicBool; 2],
    runs: [Cell<u32>; 3],
}

impl Forks {
    fn new() -> Self {
        Self {
            queue: Queue::default(),
            places: [0; 2].map(Cell::new),
            is_finished: <_>::default(),
            runs: [0; 3].map(Cell::new),
        }
    }

    fn offer(&self, fork: usize) {
        let place = self.queue.counts().open();
        self.places[place].set(fork);
        self.is_finished[place].store(false, Relaxed);
        self.queue.offer();
    }

    fn run(&self, place: usize) {
        let runs = &self.runs[self.places[place].get()];
        runs.set(runs.get() + 1);
    }

    fn close(&self) {
        if let Some(left) = self.queue.withdraw() {
            return self.run(left.open());
        }
        while !self.is_finished[self.queue.counts().open() - 1].load(Acquire) {
            thread::yield_now();
        }
        self.queue.join();
    }

    fn steal(&self) -> Option<()> {
        let place = self.queue.steal(self.queue.counts())?;
        self.run(place);
        self.is_finished[place].store(true, Release);
        Some(())
    }

    fn is_offered(&self) -> bool {
        self.queue.counts().offered() > 0
    }
}

#[test]
fn each_fork_runs_once_though_its_place_is_used_again() {
    let work = |forks: &Forks, me| {
        if me != 0 {
            forks.steal();
            return;
        }
        forks.offer(0);
        forks.offer(1);
        forks.close();
        forks.offer(2);
        forks.close();
        forks.close();
    };
    model((3, 3), Forks::new, work, |forks| {
        assert_eq!(forks.runs.each_ref().map(Cell::get), [1; 3]);
        assert_eq!(forks.queue.counts().open(), 0);
    });
}

/// The owner never comes back for its forks, as if it were in a system call.
#[test]
fn every_offer_finds_a_thief_that_was_falling_asleep() {
    let work = |(team, forks): &(Team, Forks), me| {
        if me != 0 {
            return team.search(me, || forks.steal(), || forks.is_offered(), || false, || ());
        }
        for fork in 0..2 {
            forks.offer(fork);
            team.announce();
        }
    };
    let check = |(_, forks): &(Team, Forks)| {
        assert_eq!(forks.runs.each_ref().map(Cell::get), [1, 1, 0]);
    };
    model((3, 2), || (Team::new(3, 3), Forks::new()), work, check);
}

#[test]
fn a_join_is_woken_by_its_thief() {
    let work = |(team, is_finished): &(Team, AtomicBool), me| {
        let is_over = || is_finished.load(Acquire);
        if me == 0 {
            team.search(me, || is_over().then_some(()), || false, is_over, || ());
        } else {
            is_finished.store(true, Release);
            team.wake(0);
        }
    };
    model((2, 5), || (Team::new(2, 2), AtomicBool::new(false)), work, |_| ());
}

/// Each worker has a part of the heap, and a collection touches all.
struct Heap<const WORKERS: usize> {
    team: Team,
    parts: [Cell<u32>; WORKERS],
    /// The next part that a member of the gang takes.
    next: AtomicU32,
    collections: Cell<u32>,
}

impl<const WORKERS: usize> Heap<WORKERS> {
    fn new() -> Self {
        let (team, parts) = (Team::new(WORKERS, WORKERS), [0; WORKERS].map(Cell::new));
        Self { team, parts, next: AtomicU32::new(0), collections: Cell::new(0) }
    }

    fn touch(&self, part: usize) {
        self.parts[part].set(self.parts[part].get() + 1);
    }

    fn help(&self) {
        while let part = self.next.fetch_add(1, Relaxed) as usize
            && part < WORKERS
        {
            self.touch(part);
        }
    }

    /// Allocates, with a collection first if it `is_full`.
    fn run(&self, me: usize, is_full: bool) {
        let team = &self.team;
        team.enter(me, || self.help());
        if is_full && team.stop(me, || ()).is_some() {
            self.next.store(0, Relaxed);
            team.lead_gang(me, true, || self.help());
            (0..WORKERS).for_each(|part| self.touch(part));
            self.collections.set(self.collections.get() + 1);
            team.resume();
        } else if is_full {
            let before = self.collections.get();
            team.leave(me);
            team.enter(me, || self.help());
            assert!(self.collections.get() > before, "a worker went on with no room");
        }
        self.touch(me);
        team.leave(me);
    }

    fn check(&self) {
        assert_ne!(self.collections.get(), 0);
        assert!(self.parts.iter().all(|part| part.get() == 2 * self.collections.get() + 1));
    }
}

#[test]
fn two_workers_that_both_collect_never_share_the_heap() {
    model((2, 3), Heap::<2>::new, |heap, me| heap.run(me, true), Heap::check);
}

#[test]
fn workers_that_come_and_go_stay_out_of_a_collection() {
    model((3, 1), Heap::<3>::new, |heap, me| heap.run(me, me == 0), Heap::check);
}
