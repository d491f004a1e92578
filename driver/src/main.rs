//! The `flintc` command.

use std::io;
use std::process::{self, ExitCode};

use flint_runtime::CompilerAllocator;
use mimalloc::MiMalloc;

/// A large build chases pointers through many small objects. mimalloc keeps them close together and
/// in huge pages, which saves a fifth of the time.
#[global_allocator]
static ALLOCATOR: CompilerAllocator<MiMalloc> = CompilerAllocator::new(MiMalloc, exhausted);

flint_runtime::reserve_standard_descriptors_at_start!();

fn main() -> ExitCode {
    flintc::CommandLine::new().main()
}

/// No output has a name until it is whole, so there is nothing to clear up.
extern "C" fn exhausted() -> ! {
    let message = "error: flintc has run out of memory: the program is too large for the \
                   limit that the system or `ulimit` sets\n";
    // Another thread may hold the lock on standard error.
    _ = rustix::io::write(io::stderr(), message.as_bytes());
    process::exit(1)
}
