//! Program tests, properties and benchmarks for flintc.

#![forbid(unsafe_code)]

pub mod fuzz;
mod measure;
mod process;
pub mod programs;
pub mod scaling;
pub mod shapes;
pub mod yardstick;

pub use process::Flintc;
