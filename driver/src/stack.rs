//! The threads that a compilation runs on. Passes recurse on nesting, so they need deep stacks.

use rustix::process::{Resource, getrlimit};

use crate::Error;
use crate::error::describe;

/// Workers compile closed functions, which needs less than [`deep`] gives.
const WORKER_STACK: usize = 256 << 20;

/// Under `ulimit -v` their stacks together take at most this fraction of the addresses.
const WORKERS_SHARE: usize = 16;

/// Under `ulimit -v` there is a worker for each this many bytes. The C library reserves 64 MB for each
/// thread that allocates, and the parser's threads come on top.
const ADDRESSES_PER_WORKER: usize = 768 << 20;

/// More would only get in each other's way.
const WORKERS_PER_CORE: usize = 4;

pub(crate) fn deep<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    let failure = |error| Error::message(format!("cannot start a thread: {}", describe(&error)));
    flint_ir::on_deep_stack(work).map_err(failure)?
}

/// Starts the process's pool of workers, by default one for each core.
pub(crate) fn start_workers(count: Option<usize>) {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut count = count.map_or(cores, |count| count.min(WORKERS_PER_CORE * cores));
    let limit = getrlimit(Resource::As).current.map_or(usize::MAX, |limit| limit as usize);
    count = count.min(limit / ADDRESSES_PER_WORKER).max(1);
    let stack = WORKER_STACK.min(limit / WORKERS_SHARE / count);
    // A program that embeds the command line may have started the pool already, and that will do.
    _ = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(stack).build_global();
}
