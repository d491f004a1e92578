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
mod signals;
mod stack;
#[cfg(stub)]
mod standalone;
mod system;
mod trampolines;

use alloc::vec::Vec;
use core::cell::UnsafeCell;
use core::ffi::{CStr, c_char};

use flint_abi::{STATE, State};

use crate::options::{self, Options};
use heap::Heap;
use limits::Limits;
use output::fail;
use program::Program;
use stack::Stack;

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
    let program = unsafe { Program::load() };
    let environment = system::variable(options::VARIABLE).unwrap_or_default();
    let options = Options::parse(program.options, environment, &mut arguments)
        .unwrap_or_else(|error| fail(format_args!("{error}")));
    processor::examine(&options, program.needs_v3);
    system::set_arguments(&arguments);
    program.link();

    let limits = Limits::of_this_process(&options);
    let stack = Stack::new(limits.stack_bytes, program.stack_maps);
    heap::install(Heap::new(&options, limits, stack, program.statics));
    output::finish_at_exit();
    if let Some(plan) = program.profile {
        // SAFETY: the heap is installed.
        unsafe { profile::start(plan, program.stack_maps) };
    }
    // SAFETY: the state block now describes a stack and a nursery.
    unsafe { segments::enter(program.entry) }
}

/// The state block. It is a pointer, not a reference, because generated code writes to it too.
const fn state() -> *mut State {
    STATE as usize as *mut State
}

/// A variable of the runtime, which has one thread.
struct Global<T>(UnsafeCell<T>);

// SAFETY: a compiled program never starts a thread that enters the runtime.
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
}
