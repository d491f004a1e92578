//! The workers: one thread each, with a stack, a part of the nursery and a state block of its own.
//!
//! A program that does not fork has one, and never starts a thread. In one that does, the others start
//! at the first offer of a fork, and from then on look for forks to steal. A task stays on its worker.
//!
//! | File | Its part |
//! |---|---|
//! | [`forks`] | offering, stealing and joining |
//! | [`queue`], [`team`] | the protocols under those and under a collection, which a model checker tests |
//! | [`threads`] | sleeping, spinning and locks |
//! | [`outside`] | calls that may take long, during which others collect |
//! | [`ending`] | what becomes of the others when one exits, or calls C's `fork` |
//! | [`times`] | how long each has waited |

pub(super) mod ending;
pub(super) mod forks;
pub(super) mod outside;
mod queue;
pub(super) mod team;
pub(super) mod threads;
pub(super) mod times;

use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::mem::{self, MaybeUninit, offset_of};
use core::ops::Range;
use core::ptr;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

use flint_abi::{ARGUMENTS, STATE, State};

use self::forks::Forks;
use self::team::Team;
use self::times::{Times, Wait};
use super::backtrace::Notes;
use super::heap::{self, Local};
use super::mapping::{Mapping, PAGE};
use super::output::fail;
use super::profile::timer::{self, Sampler};
use super::stack::{self, Stack};
use super::{Global, limits, segments, state, system};
use crate::options::{MOST_WORKERS, Options};

const ARGUMENT_BYTES: usize = (STATE - ARGUMENTS) as usize;

/// `arch_prctl`'s request to set the base of `gs`.
const ARCH_SET_GS: c_int = 0x1001;

static WORKERS: Global<&[Worker]> = Global::new(&[]);
static TEAM: Global<MaybeUninit<Team>> = Global::new(MaybeUninit::uninit());

/// What [`reported`] gives, or zero if that is the default. Finding the default reads files.
static REPORTED: AtomicUsize = AtomicUsize::new(0);

static HAVE_STARTED: AtomicBool = AtomicBool::new(false);

/// The closure that a new worker runs. It is a root.
static SERVE: Global<usize> = Global::new(0);

pub(super) struct Worker {
    pub number: usize,
    pub state: *mut State,
    /// The addresses of its stack.
    pub stack: Range<usize>,
    /// While the worker is outside, a collection has this.
    pub local: Global<Local>,
    /// The unused part of the old memory that it last took to copy into.
    pub chunk: Global<Range<usize>>,
    pub notes: Global<Notes>,
    pub sampler: Global<Option<Sampler>>,
    pub times: Times,
    forks: Forks,
    /// How many of the Basis's locks it holds.
    holds: AtomicU32,
    pub writing: ending::Writing,
}

/// How many workers the program has if it forks.
pub(super) fn wanted(options: &Options) -> usize {
    options.workers.unwrap_or_else(|| limits::cores().min(MOST_WORKERS))
}

/// Makes so many workers, for a program that `forks` or not. The running thread is the first.
///
/// # Safety
///
/// The heap must be installed, and the program not yet started.
pub(super) unsafe fn install(options: &Options, stack_bytes: usize, count: usize, forks: bool) {
    let no_memory = || fail(format_args!("out of memory: cannot map a worker's state"));
    mem::forget(Mapping::at(ARGUMENTS as usize, ARGUMENT_BYTES).unwrap_or_else(no_memory));
    let new_state = |number| {
        if number == 0 {
            return state();
        }
        const { assert!(size_of::<State>() <= PAGE) };
        let memory = Mapping::new(ARGUMENT_BYTES + PAGE).unwrap_or_else(no_memory);
        let own = (memory.start() + ARGUMENT_BYTES) as *mut State;
        mem::forget(memory);
        // SAFETY: the page has room, and the first block has what is the same in all.
        unsafe {
            ptr::copy_nonoverlapping(state().cast::<u8>(), own.cast(), offset_of!(State, address));
            ((*own).address, (*own).is_shared) = (own as usize, 1);
        }
        own
    };
    // SAFETY: nothing else is running.
    unsafe {
        (*state()).forks_wanted = u64::from(count > 1);
        let states = Vec::from_iter((0..count).map(new_state));
        let new_worker = |(number, stack): (usize, Stack)| Worker {
            number,
            state: states[number],
            stack: stack.extent(),
            local: Global::new(Local::new(number, states[number], stack)),
            chunk: Global::new(0..0),
            notes: Global::new(Notes::new()),
            sampler: Global::new(None),
            times: Times::new(number != 0),
            forks: Forks::new(count > 1),
            holds: AtomicU32::new(0),
            writing: ending::Writing::default(),
        };
        let stacks = Stack::for_each(&states, stack_bytes);
        *WORKERS.get() = Vec::from_iter(stacks.enumerate().map(new_worker)).leak();
        all().iter().for_each(|worker| (*worker.state).worker = ptr::from_ref(worker) as usize);
        TEAM.get().write(Team::new(count, if count > 1 { limits::cores() } else { 1 }));
    }
    REPORTED.store(if forks { count } else { options.workers.unwrap_or(0) }, Relaxed);
    forks::set_forced(options.force_steals);
    stack::catch_faults();
    enter();
}

/// There are none until the program starts.
#[inline(always)]
pub(super) fn all() -> &'static [Worker] {
    // SAFETY: it is written once, before any thread starts.
    unsafe { WORKERS.shared() }
}

/// The worker that is running. The program must have started.
#[inline(always)]
pub(super) fn current() -> &'static Worker {
    // SAFETY: each state block names its worker, which lasts as long as the process.
    unsafe { &*((*state()).worker as *const Worker) }
}

#[inline(always)]
pub(super) fn team() -> &'static Team {
    // SAFETY: it is written only while there is one thread.
    unsafe { TEAM.shared().assume_init_ref() }
}

/// Whether another worker may be running a task.
#[inline(always)]
pub(super) fn is_shared() -> bool {
    // SAFETY: only this worker writes it.
    unsafe { (*state()).is_shared != 0 }
}

/// Whether a gang could have a second member.
pub(super) fn can_help() -> bool {
    HAVE_STARTED.load(Relaxed) && limits::cores() > 1
}

/// What `fork.measure` gives for the number of workers. A program that never forks has the one, but is
/// told how many it would have had.
fn reported() -> usize {
    match REPORTED.load(Relaxed) {
        0 => limits::cores().min(MOST_WORKERS),
        count => count,
    }
}

impl Worker {
    /// Calls `visit` on each root that its forks have, or only on those that may be young.
    ///
    /// # Safety
    ///
    /// The worker must be stopped, and `visit` must leave no young pointer behind.
    pub unsafe fn visit_jobs(&self, only_recent: bool, mut visit: impl FnMut(*mut usize)) {
        // SAFETY: the conditions are the caller's.
        unsafe {
            if self.number == 0 {
                visit(SERVE.get());
            }
            self.forks.visit_jobs(only_recent, visit);
        }
    }

    fn forks_wanted(&self) -> &AtomicU64 {
        // SAFETY: the block is never unmapped, and generated code only loads this word.
        unsafe { AtomicU64::from_ptr(&raw mut (*self.state).forks_wanted) }
    }
}

/// Makes a worker's next heap check or poll fail.
///
/// # Safety
///
/// The block must be a worker's.
pub(super) unsafe fn interrupt(state: *mut State) {
    // SAFETY: outside a collection, nothing but this changes the word.
    unsafe { AtomicUsize::from_ptr(&raw mut (*state).allocation_limit) }.store(0, Relaxed);
}

/// Runs `collect` while all the others are outside, and tells it whether any had to be stopped. If
/// another worker is ahead, this waits for that one's collection instead, and gives nothing.
///
/// # Safety
///
/// The program must be at a safepoint.
#[inline]
pub(super) unsafe fn stopping<T>(collect: impl FnOnce(bool) -> T) -> Option<T> {
    if all().len() == 1 {
        return Some(collect(false));
    }
    let me = current();
    // SAFETY: these are workers' blocks.
    let interrupt_all = || all().iter().for_each(|worker| unsafe { interrupt(worker.state) });
    let stop = || team().stop(me.number, interrupt_all);
    let Some(were_inside) = me.times.during(Wait::Collection, stop) else {
        // SAFETY: the condition is the caller's.
        unsafe { park() };
        return None;
    };
    let result = collect(were_inside);
    team().resume();
    Some(result)
}

/// Waits outside for the collection that another worker leads.
///
/// # Safety
///
/// The program must be at a safepoint.
pub(super) unsafe fn park() {
    team().leave(current().number);
    enter();
}

fn enter() {
    let (me, team) = (current(), team());
    let enter = || team.enter(me.number, help);
    if team.is_stopping() { me.times.during(Wait::Collection, enter) } else { enter() }
}

fn help() {
    // SAFETY: the team calls this only in a gang.
    current().times.helping(|| system::preserving_errno(|| unsafe { heap::help() }));
}

/// Starts the other workers. If the system has too few threads, the program makes do with those.
///
/// # Safety
///
/// The word must be a closure as `fork.offer` describes, and the running worker inside.
#[cold]
unsafe fn start(serve: usize) {
    HAVE_STARTED.store(true, Relaxed);
    ending::watch_for_fork();
    // SAFETY: no other worker has a thread, and each lasts as long as the process.
    system::preserving_errno(|| unsafe {
        *SERVE.get() = serve;
        for worker in &all()[1..] {
            let (mut thread, argument) = (0, ptr::from_ref(worker).cast_mut().cast());
            libc::pthread_create(&raw mut thread, ptr::null(), begin, argument);
        }
    });
}

extern "C" fn begin(worker: *mut c_void) -> *mut c_void {
    // SAFETY: `start` passes a worker. Nothing before `run` looks at the state block.
    unsafe {
        let base = (*worker.cast::<Worker>()).state as usize - STATE as usize;
        if libc::syscall(libc::SYS_arch_prctl, ARCH_SET_GS, base) == 0 {
            run();
        }
    }
    ptr::null_mut()
}

/// # Safety
///
/// The thread must have just been given its worker's state block.
#[inline(never)]
unsafe fn run() -> ! {
    stack::catch_faults();
    // SAFETY: the worker has a stack, and once it is inside, a nursery and a closure that stay put.
    unsafe {
        timer::start();
        enter();
        current().times.end_idleness();
        let closure = *SERVE.shared();
        segments::enter(*(closure as *const usize), closure)
    }
}
