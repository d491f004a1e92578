//! A stack that is deep enough for everything that recurses on the nesting of a program or a type.

use std::cell::Cell;
use std::{io, panic, thread};

use rustix::process::{Resource, getrlimit};

/// Ample at the limits on nesting, even without optimisation. Only what is touched takes memory.
const BYTES: usize = 1 << 30;

/// Under `ulimit -v` the stack takes at most this fraction of the addresses.
const SHARE: u64 = 8;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a stack that is deep enough for a pass on any program within flintc's limits.
/// That is a new thread's, unless this thread was itself started here. A panic is passed on.
///
/// # Errors
///
/// If the system refuses the thread.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    if IS_DEEP.get() {
        return Ok(work());
    }
    let affordable =
        getrlimit(Resource::As).current.map_or(BYTES, |limit| (limit / SHARE) as usize);
    let builder = thread::Builder::new().name("flintc".into()).stack_size(BYTES.min(affordable));
    thread::scope(|scope| {
        let worker = builder.spawn_scoped(scope, || {
            IS_DEEP.set(true);
            work()
        })?;
        Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
