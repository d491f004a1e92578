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
//!
//! # What to use in a pass
//!
//! | To | Use |
//! |---|---|
//! | Write new code | [`ir::Builder`], which a [`ir::Rewriter`] also is |
//! | Read a program without changing it | [`ir::Program::walk`], [`ir::Program::for_each_body`], [`ir::Term::for_each_operand`] |
//! | Ask where code comes from | [`ir::Declaration::qualified_name`], [`ir::Program::site_of`], [`ir::Sources::frames`] |
//! | Read what the source says about a binding | [`ir::Attributes`] |
//! | Get an operand's type | [`ir::Builder::type_of`] |
//! | Count uses, or see what escapes | [`ir::Census`] |
//! | Find free variables, effects or callers | [`ir::FreeVariables`], [`ir::BodyEffects`], [`ir::CallGraph`] |
//! | Find a function by name, or what an operand is | [`ir::QualifiedNames`], [`ir::Definitions`] |
//! | Ask what a call may read, write, raise or allocate, and whether it returns | [`ir::Summaries`] |
//! | Ask whether a value may be kept alive for longer | [`ir::Retention`] |
//! | Give patterns and their replacements | [`ir::Rules`] |
//! | Change a few terms, and visit no others | [`ir::Revision`] |
//! | Keep a fact for each variable | [`ir::VariableMap`] |
//! | Copy a body, as inlining does | [`ir::Rewriter::splice_copy`] |
//! | Give a variable another name in one scope | [`ir::Rewriter::replace_within`] |
//! | Change types | [`ir::Rewriter::convert`], and the hook [`ir::Rewrite::convert_type`] |
//! | Hide a type | [`ir::Builder::pack`], [`ir::Builder::unpack`], [`ir::Types::under_binder`] |
//! | Fold a primitive | [`ir::evaluate()`] |
//! | Write a pass on CPS | `Pass<cps::Program>`, with [`cps::each_function`] and [`cps::shrink`] |
//! | Analyse CPS | [`cps::CallGraph`], [`cps::Predecessors`], [`cps::Dominators`], [`cps::Loops`], [`cps::Uses`], [`cps::Liveness`], and a [`cps::Table`] for your own facts |
//! | Give a pass options | [`ir::PassOption`], [`Passes::set_option`] |
//! | Place, turn off, remove or reorder passes | [`Passes`] |
//! | Call one stage | [`Compiler::lower`], and the methods after it |
//! | Watch every step | [`Observer`] |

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
