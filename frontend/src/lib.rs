//! The Standard ML front end of flintc, and its Basis Library.
//!
//! [`check`] finds a program's errors, and [`compile`] also turns it into the typed lambda IR:
//!
//! ```text
//! .sml .mlb ─ syntax ─▶ syntax tree ─ elaborate ─▶ typed tree ─ lower ─▶ flint_ir::Program
//! ```
//!
//! Whatever is wrong with the input comes back as a [`Diagnostic`]. Nothing here prints, and the
//! same input gives the same diagnostics and the same program on every run.
//!
//! Editors and other tools ask about a program, and change it, through the [`service`].
//! The [`top_level`] takes a program a phrase at a time.
//!
//! ```
//! use flint_frontend::{Input, Options, check};
//!
//! let input = Input::Text { name: "one.sml", text: b"val one : string = 1" };
//! let outcome = check(input, &Options::default());
//! assert!(outcome.has_errors());
//! ```

#![forbid(unsafe_code)]

mod bundle;
mod elaborate;
mod journal;
mod lower;
mod matches;
mod options;
pub mod service;
mod syntax;
pub mod top_level;
mod typed;
mod types;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use flint_ir::{Diagnostic, Program, Sources, Span};

use elaborate::Goal;
use syntax::Store;

pub use lower::{Count, Coverage};
pub use options::{
    DefaultTypes, ExceptionTrace, IntType, Options, PathDefinition, RealType, UnknownDefaultType,
    WordType,
};
pub use syntax::{SyntaxNode, check_annotation, used_file};

/// Parses and type-checks a program. This is quicker than [`compile`], because it neither expands
/// functors nor lowers, unless the program calls C. The outcome has no program.
pub fn check(input: Input<'_>, options: &Options) -> Outcome {
    Outcome {
        program: None,
        ..on_deep_stack(|outcome| run_stages(input, options, Goal::Check, outcome))
    }
}

/// Parses, type-checks and lowers a program, with the parts of the Basis Library that it uses.
pub fn compile(input: Input<'_>, options: &Options) -> Outcome {
    on_deep_stack(|outcome| run_stages(input, options, Goal::Compile, outcome))
}

/// The paths of a program's files, each once, in the order in which they are named. Only ML Basis
/// files are read, so the list may have sources that a build has yet to generate.
pub fn source_files(paths: &[PathBuf], options: &Options) -> Result<Vec<PathBuf>, Box<Outcome>> {
    let mut files = None;
    let outcome = on_deep_stack(|Outcome { sources, diagnostics, .. }| {
        files = syntax::list_files(paths, options, sources, diagnostics);
    });
    files.ok_or_else(|| outcome.into())
}

/// Each path variable and its value once all definitions have taken effect, `SML_LIB` first.
pub fn path_variables(options: &Options) -> Result<Vec<(String, OsString)>, Box<Outcome>> {
    let mut sources = Sources::default();
    syntax::path_variables(options, &mut sources)
        .map_err(|error| Outcome { diagnostics: vec![error], sources, ..Outcome::default() }.into())
}

/// Only parses a program. The outcome has the [syntax](Outcome::syntax) of the user's files.
pub fn parse(input: Input<'_>, options: &Options) -> Outcome {
    on_deep_stack(|Outcome { syntax, sources, diagnostics, .. }| {
        let project = syntax::load(input, options, &mut Store::default(), sources, diagnostics);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            *syntax = syntax::outline(&project, sources);
        }
    })
}

/// Where a program comes from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// Source files and ML Basis files, in the order in which they are elaborated.
    Files(&'a [PathBuf]),
    /// One source file that is already in memory.
    Text {
        /// The file's name, for messages.
        name: &'a str,
        /// The file's contents.
        text: &'a [u8],
    },
}

/// What the front end made of a program.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The program, if [`compile`] found no errors.
    pub program: Option<Program>,
    /// A tree for each source file, if [`parse`] found no errors.
    pub syntax: Vec<SyntaxNode>,
    /// How C declares each of the program's `_export`s and `_symbol`s with `alloc`, in the
    /// names that MLton's headers give to types.
    pub c_declarations: Vec<String>,
    /// What the program counts, if it was given [counters](Options::counters).
    pub coverage: Option<Coverage>,
    /// Errors and warnings: those of syntax first.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read. The diagnostics' spans refer to these.
    pub sources: Sources,
    /// The phases that ran, in order.
    pub phases: Vec<Phase>,
}

/// One stretch of the front end's work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Phase {
    /// `parse`, `elaborate` or `lower`.
    pub name: &'static str,
    /// When it started.
    pub start: Instant,
    /// How long it took.
    pub elapsed: Duration,
}

impl Outcome {
    /// Whether the program was refused.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// Every stage recurses on nesting, which the parser and the elaborator limit.
fn on_deep_stack(work: impl FnOnce(&mut Outcome) + Send) -> Outcome {
    let mut outcome = Outcome::default();
    if let Err(error) = flint_ir::on_deep_stack(|| work(&mut outcome)) {
        let message = format!("cannot start a thread: {error}");
        outcome.diagnostics.push(Diagnostic::error(Span::NONE, message));
    }
    curtail_warnings(&mut outcome.diagnostics);
    outcome
}

/// Generated code can earn megabytes of warnings, which would bury any error.
fn curtail_warnings(diagnostics: &mut Vec<Diagnostic>) {
    const LIMIT: usize = 1000;
    let mut count = 0;
    diagnostics.retain(|diagnostic| {
        count += usize::from(!diagnostic.is_error());
        diagnostic.is_error() || count <= LIMIT
    });
    if count > LIMIT {
        let message = format!("only the first {LIMIT} of {count} warnings are shown");
        diagnostics.push(Diagnostic::warning(Span::NONE, message));
    }
}

fn run_stages(input: Input<'_>, options: &Options, mut goal: Goal, outcome: &mut Outcome) {
    let Outcome { program, c_declarations, coverage, diagnostics, sources, phases, .. } = outcome;
    let project = timed("parse", phases, || {
        syntax::load(input, options, &mut Store::default(), sources, diagnostics)
    });
    // Without one of its files, most of a program's errors would be echoes.
    if project.is_partial {
        return;
    }
    let typed = timed("elaborate", phases, || {
        let mut elaborated = elaborate::elaborate(&project, options, goal, sources);
        if goal == Goal::Check && elaborated.has_extensions && elaborated.program.is_some() {
            goal = Goal::Compile;
            elaborated = elaborate::elaborate(&project, options, goal, sources);
        }
        diagnostics.extend(elaborated.diagnostics);
        elaborated.program
    });
    drop(project);
    let Some(mut typed) = typed else { return };
    if goal == Goal::Compile && !diagnostics.iter().any(Diagnostic::is_error) {
        let lowered =
            timed("lower", phases, || lower::lower(&mut typed, options, sources, coverage));
        match lowered {
            Ok((lowered, declarations)) => {
                (*program, *c_declarations) = (Some(lowered), declarations)
            }
            Err(errors) => diagnostics.extend(errors),
        }
    }
}

fn timed<T>(name: &'static str, phases: &mut Vec<Phase>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    phases.push(Phase { name, start, elapsed: start.elapsed() });
    result
}
