//! The x86-64 code generator and ELF writer of flintc.
//!
//! [`generate()`] takes closure-converted CPS to an [`elf::Image`], one function at a time:
//!
//! ```text
//! CPS ─ select ─▶ machine IR ─ allocate ─▶ locations and moves ─ emit ─▶ bytes and stack maps
//! ```
//!
//! The code keeps the contract in [`flint_abi`], and runs on any x86-64 unless a newer [`Processor`] is asked for.
//! The same
//! program gives the same bytes on every run and for any number of threads. No assembler or linker
//! is involved: [`elf`] joins the image with the runtime.

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod allocate;
mod assembler;
mod data;
mod dwarf;
pub mod elf;
mod emit;
mod error;
mod generate;
mod listing;
mod machine;
mod places;
mod processor;
mod references;
mod register;
mod select;
#[doc(hidden)]
pub mod session;

pub use error::Error;
pub use generate::{HeapChecks, generate, generate_with};
pub use listing::{disassemble, disassembly_lines};
pub use processor::Processor;
