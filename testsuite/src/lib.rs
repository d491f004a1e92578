//! Program tests, properties and benchmarks for flintc.

#![forbid(unsafe_code)]

pub mod differential;
mod feeding;
pub mod fuzz;
pub mod latency;
mod measure;
mod phrases;
mod process;
pub mod programs;
pub mod scaling;
pub mod series;
mod terminal;
pub mod yardstick;

pub use process::Flintc;
pub use terminal::Terminal;
