//! Program tests, properties and benchmarks for flintc.

#![forbid(unsafe_code)]

pub mod differential;
pub mod fuzz;
mod measure;
mod phrases;
mod process;
pub mod programs;
pub mod scaling;
pub mod series;
pub mod yardstick;

pub use process::Flintc;
