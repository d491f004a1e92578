//! The runtime of programs compiled by flintc: heap, collector, stack and system calls.
//!
//! This crate is compiled twice. As a library it gives the compiler the [`STUB`]. The build script
//! compiles it again with `--cfg stub`, as the executable that the stub is; only then does it
//! contain the runtime proper, in `process`. [`flint_abi`] is its contract with generated code.
//!
//! The runtime knows nothing of the compiler, and never raises an SML exception.

#![no_std]
#![cfg_attr(stub, no_main)]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

extern crate alloc;
#[cfg(not(stub))]
extern crate std;

#[cfg(not(stub))]
mod compiler_allocator;
#[cfg_attr(not(stub), allow(dead_code))]
mod options;
#[cfg(any(stub, test, clippy))]
#[cfg_attr(not(stub), allow(dead_code))]
mod process;
mod standard_descriptors;

#[cfg(not(stub))]
#[doc(hidden)]
pub use compiler_allocator::CompilerAllocator;
#[doc(hidden)]
pub use standard_descriptors::reserve_standard_descriptors;

/// An ELF executable that holds the runtime and no program.
///
/// Its sections [`CODE_SECTION`] and [`DATA_SECTION`] are placeholders, each alone in a segment, at
/// [`flint_abi::CODE_BASE`] and [`flint_abi::DESCRIPTOR`]. Giving them contents makes it a program.
#[cfg(not(stub))]
pub static STUB: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stub"));

/// The [`STUB`] before it was linked. Linking it with C, and with [`PLACEMENT`], makes another stub.
#[cfg(not(stub))]
pub static OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/stub.o"));

/// The options, separated by spaces, with which a C compiler puts the placeholders where they belong.
#[cfg(not(stub))]
pub const PLACEMENT: &str = env!("FLINT_PLACEMENT");

/// A [`STUB`] that has the C library in it, or else the linker's reason for not making one.
#[cfg(not(stub))]
pub static STATIC_STUB: Result<&[u8], &str> = match option_env!("FLINT_STATIC_FAILURE") {
    None => Ok(include_bytes!(concat!(env!("OUT_DIR"), "/static-stub"))),
    Some(reason) => Err(reason),
};

/// The name of the section of [`STATIC_STUB`] that lists the C symbols that a program may import. Each
/// entry is a 32-bit address, a name and a NUL.
#[cfg(not(stub))]
pub const SYMBOL_SECTION: &str = env!("FLINT_SYMBOL_SECTION");

/// Assembly text that must be part of any static link of [`OBJECT`].
#[cfg(not(stub))]
pub const STATIC_START: &str = include_str!("../static/start.s");

/// Checks the run-time options that are to be built into a program.
///
/// # Errors
///
/// With what the program would say as it refused to start.
#[cfg(not(stub))]
pub fn check_options(text: &str) -> Result<(), alloc::string::String> {
    let parsed = options::Options::parse(text.as_bytes(), b"", &mut alloc::vec::Vec::new());
    parsed.map(drop).map_err(|error| alloc::format!("{error}"))
}

/// The name of the section of [`STUB`] that stands for generated code.
pub const CODE_SECTION: &str = ".flint.code";

/// The name of the section of [`STUB`] that stands for static data.
pub const DATA_SECTION: &str = ".flint.data";
