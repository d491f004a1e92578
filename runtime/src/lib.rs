//! The runtime of programs compiled by flintc: heap, collector, stack and system calls.

#![no_std]

extern crate alloc;

pub mod layout;
