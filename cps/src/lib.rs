//! The continuation-passing IR of flintc, and the passes on it.
//!
//! The crate takes a typed lambda program whose values all have a known representation, and gives
//! independent first-order functions over explicit memory, ready for instruction selection. It
//! knows how objects are laid out, and nothing of registers or instructions.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod ir;

pub use ir::*;
