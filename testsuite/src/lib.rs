//! Program tests, properties and benchmarks for flintc.

#![forbid(unsafe_code)]

mod process;
pub mod programs;
pub mod shapes;
pub mod yardstick;

pub use process::Flintc;
