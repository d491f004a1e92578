//! Stacks that are deep enough for passes, which recurse on the nesting of a program.

use std::cell::Cell;
use std::{panic, thread};

use rustix::process::{Resource, getrlimit};

use crate::Error;
use crate::error::describe;

/// Enough for the deepest nesting that the front end accepts. Only what is touched takes memory.
const DEEP_STACK: usize = 1 << 30;

/// Workers parse files and compile closed functions, which needs less.
const WORKER_STACK: usize = 256 << 20;

/// More would only get in each other's way.
const WORKERS_PER_CORE: usize = 4;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a deep stack: this thread's, if it has one.
pub(crate) fn deep<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    if IS_DEEP.get() {
        return work();
    }
    let builder =
        thread::Builder::new().name("flintc".into()).stack_size(affordable(DEEP_STACK, 1));
    thread::scope(|scope| {
        let worker = builder.spawn_scoped(scope, || {
            IS_DEEP.set(true);
            work()
        });
        let failure =
            |error| Error::message(format!("cannot start a thread: {}", describe(&error)));
        worker.map_err(failure)?.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Starts the process's pool of workers, by default one for each core.
pub(crate) fn start_workers(count: Option<usize>) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let count = count.map_or(cores, |count| count.min(WORKERS_PER_CORE * cores));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
    // A program that embeds the command line may have started the pool already, and that will do.
    _ = pool.stack_size(affordable(WORKER_STACK, count)).build_global();
}

/// The size for each of `count` stacks. Under `ulimit -v` they leave most of the addresses free.
fn affordable(wanted: usize, count: usize) -> usize {
    let limit = getrlimit(Resource::As).current.map_or(usize::MAX, |limit| limit as usize);
    wanted.min(limit / 8 / count)
}
