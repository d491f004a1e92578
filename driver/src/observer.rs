//! Watching a compilation.

use std::io;
use std::time::{Duration, Instant};

use flint_codegen_x64::elf::Image;
use flint_frontend::{Phase, SyntaxNode};
use flint_ir::{Diagnostic, Report, Sources};

/// Hears of each step that a [`Compiler`](crate::Compiler) takes. Dumps, remarks and timings are
/// made from this alone.
pub trait Observer: Send {
    /// A step is about to start.
    fn starting(&mut self, _name: &'static str) {}

    /// A step has finished. Its product has not been verified yet, so that a wrong one can be seen.
    ///
    /// # Errors
    ///
    /// Any error stops the compilation.
    fn finished(&mut self, _step: &Step<'_>) -> io::Result<()> {
        Ok(())
    }

    /// The program is accepted, with this warning.
    fn warning(&mut self, _warning: &Diagnostic, _sources: &Sources) {}
}

/// One run of a pass, of a translation from one form to the next, or of a check.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The pass's name, or one of `parse`, `check`, `lower`, `convert`, `asm`, `link`, `verify` and
    /// `validate`.
    pub name: &'static str,
    /// The part of the compiler that took the step.
    pub stage: Stage,
    /// When it started.
    pub start: Instant,
    /// How long it took.
    pub elapsed: Duration,
    /// Its parts, if the front end took it.
    pub phases: &'a [Phase],
    /// Its remarks and counts.
    pub report: &'a Report,
    /// The program after it.
    pub product: Product<'a>,
}

/// A part of the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// From source to the lambda IR.
    FrontEnd,
    /// The passes on the lambda IR.
    Lambda,
    /// Conversion to CPS, and the passes on it.
    Cps,
    /// From CPS to an executable.
    BackEnd,
}

/// A program in one of its forms.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Product<'a> {
    /// The step made nothing to show.
    Nothing,
    /// The syntax tree of each of the user's files.
    Syntax(&'a [SyntaxNode], &'a Sources),
    /// The typed lambda IR.
    Lambda(&'a flint_ir::Program),
    /// CPS.
    Cps(&'a flint_cps::Program),
    /// Machine code, and the CPS that it was made from.
    Machine(&'a flint_cps::Program, &'a Image),
}

impl<'a> Product<'a> {
    /// The number of terms, or of bytes of machine code. It takes a traversal to find.
    pub fn size(self) -> Option<usize> {
        match self {
            Self::Nothing | Self::Syntax(..) => None,
            Self::Lambda(program) => Some(program.size()),
            Self::Cps(program) => Some(program.size()),
            Self::Machine(_, image) => Some(image.code.len()),
        }
    }

    /// The files that the program's spans point into.
    pub fn sources(self) -> Option<&'a Sources> {
        match self {
            Self::Nothing => None,
            Self::Syntax(_, sources) => Some(sources),
            Self::Lambda(program) => Some(&program.sources),
            Self::Cps(program) | Self::Machine(program, _) => Some(&program.sources),
        }
    }
}
