//! The runtime proper: what runs inside a compiled program.
//!
//! [`run`] sets up the heap and the stack and enters the program, which comes back through the
//! trampolines. The functions that those call are `unsafe`, and share one precondition: generated
//! code calls them as [`Entry`](flint_abi::Entry) describes, with operands of the right types.

mod backtrace;
mod calls;
mod frames;
mod heap;
mod integer;
mod limits;
mod mapping;
mod output;
mod processor;
mod profile;
mod program;
mod real;
mod segments;
mod sequence;
mod session;
mod signals;
mod stack;
#[cfg(stub)]
mod standalone;
mod system;
mod trampolines;
mod workers;

use alloc::vec::Vec;
use core::arch::asm;
use core::cell::UnsafeCell;
use core::ffi::{CStr, c_char};

use flint_abi::profile::Measure;
use flint_abi::{DESCRIPTOR, State};

use crate::options::{self, Options};
use heap::Heap;
use limits::Limits;
use output::fail;
use program::Program;

/// Runs the program that was added to this executable.
///
/// # Safety
///
/// Called once, with the arguments of C's `main`, in an executable that flintc wrote.
unsafe fn run(argument_count: usize, arguments: *const *const c_char) -> ! {
    crate::reserve_standard_descriptors();
    // SAFETY: `main` receives this many strings, which last as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*arguments.add(index)).to_bytes() };
    let mut arguments: Vec<&[u8]> = (0..argument_count).map(argument).collect();

    // SAFETY: flintc wrote the descriptor.
    let program = unsafe { Program::load(DESCRIPTOR) };
    let environment = system::variable(options::VARIABLE).unwrap_or_default();
    let options = Options::parse(program.options, environment, &mut arguments)
        .unwrap_or_else(|error| fail(format_args!("{error}")));
    processor::examine(&options, program.needs_v3);
    system::set_arguments(&arguments);
    program.link();

    // Counters and samples of the heap are one thread's.
    let is_parallel = program.forks && program.profile.is_none_or(|it| it.measure == Measure::Time);
    let count = if is_parallel { workers::wanted(&options) } else { 1 };
    let limits = Limits::of_this_process(&options, count);
    let stack_bytes = limits.stack_bytes;
    heap::install(Heap::new(&options, limits, program.statics));
    // SAFETY: the heap is installed.
    unsafe { workers::install(&options, stack_bytes, count, program.forks) };
    output::finish_at_exit();
    if let Some(plan) = program.profile {
        // SAFETY: the heap is installed.
        unsafe { profile::start(plan, program.stack_maps) };
    }
    if program.channel != 0 {
        // SAFETY: likewise.
        unsafe { session::host(program.channel as i32) }
    }
    // SAFETY: the state block now describes a stack and a nursery.
    unsafe { segments::enter(program.entry, 0) }
}

/// The running worker's state block. It is a pointer, not a reference, because generated code writes
/// to it too.
#[inline(always)]
fn state() -> *mut State {
    let state;
    // SAFETY: each block has its own address, which never changes.
    unsafe {
        asm!(
            "mov {}, qword ptr gs:[{}]",
            out(reg) state,
            const trampolines::field!(address),
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    state
}

/// A variable of the runtime that has no lock, because one thread at a time has a reason to use it.
struct Global<T>(UnsafeCell<T>);

// SAFETY: the callers of its methods see to that.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    ///
    /// No earlier reference to the value may be used again.
    #[allow(clippy::mut_from_ref)]
    unsafe fn get(&self) -> &mut T {
        // SAFETY: the caller rules out aliases.
        unsafe { &mut *self.0.get() }
    }

    /// # Safety
    ///
    /// Nothing may change the value while the reference is in use.
    unsafe fn shared(&self) -> &T {
        // SAFETY: the caller rules out writers.
        unsafe { &*self.0.get() }
    }
}
