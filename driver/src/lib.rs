//! An optimising whole-program Standard ML compiler for x86-64 Linux, as a library.
//!
//! A [`Compiler`] takes a program through its [`Pipeline`], all at once or a stage at a time:
//!
//! ```text
//! source ─ lower ─▶ lambda IR ─ passes ─ convert ─▶ CPS ─ passes ─ emit ─▶ Executable
//! ```
//!
//! A pass of your own can stand anywhere in the pipeline, on either IR. A [`CommandLine`] makes
//! that pipeline a whole `flintc`, whose dumps, checks, remarks and timings cover your pass too:
//!
//! ```no_run
//! use flintc::ir::{Diagnostic, Pass, Program, Report};
//!
//! struct Measure;
//!
//! impl Pass for Measure {
//!     fn name(&self) -> &'static str {
//!         "measure"
//!     }
//!
//!     fn description(&self) -> &'static str {
//!         "count the terms of the program"
//!     }
//!
//!     fn run(&self, program: &mut Program, report: &mut Report) -> Result<(), Diagnostic> {
//!         report.add("terms", program.size() as u64);
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     flintc::CommandLine::new()
//!         .customise(|pipeline| pipeline.lambda.insert_after("clone", Measure))
//!         .main()
//! }
//! ```
//!
//! Only the command line prints. Everything else reports through [`Error`] and [`Observer`].

#![forbid(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

mod command;
mod compiler;
mod error;
mod executable;
mod files;
mod ledger;
mod link;
mod observer;
mod pipeline;
mod profile;
mod reduction;
mod stack;
#[cfg(feature = "testing")]
pub mod testing;

pub use {
    flint_codegen_x64 as codegen, flint_cps as cps, flint_frontend as frontend, flint_ir as ir,
    flint_lcontract as lcontract, flint_source as source, flint_specialize as specialize,
};

pub use command::CommandLine;
pub use compiler::Compiler;
pub use error::{Bug, Error};
pub use executable::{Executable, Loaded};
pub use flint_codegen_x64::Processor;
pub use flint_frontend::Input;
pub use flint_specialize::Specialization;
pub use link::Linkage;
pub use observer::{Observer, Product, Stage, Step};
pub use pipeline::{Level, Passes, Pipeline, UnknownPass};
