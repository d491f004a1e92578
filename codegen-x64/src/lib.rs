//! The x86-64 code generator and ELF writer of flintc.

#![forbid(unsafe_code)]

pub mod elf;
