//! The ways in which a well-formed program can still be refused.

use std::fmt;

use flint_abi::{ARGUMENT_WORDS, CODE_BASE, DATA_BASE, DATA_END, DESCRIPTOR, MAX_FRAME_BYTES};
use flint_ir::{Name, Primitive, Span};

/// Why a program cannot be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The machine code does not fit its part of the address space.
    CodeTooLarge,
    /// The static data does not fit its part of the address space.
    DataTooLarge,
    /// A linker made a stub that has no place for the program.
    UnfitStub,
    /// A function has too many values live at once.
    FrameTooLarge {
        /// The function's name.
        function: Name,
        /// Where it is defined.
        span: Span,
    },
    /// The name that a `c.*` primitive is given is no constant.
    SymbolNotConstant {
        /// The name of the function that applies it.
        function: Name,
        /// Where that is defined.
        span: Span,
    },
    /// A program forks, and also has a primitive that needs it to have one stack.
    CannotFork {
        /// That primitive.
        primitive: Primitive,
        /// Where it is applied.
        span: Span,
    },
    /// A function passes or takes more values than the overflow area holds.
    TooManyArguments {
        /// The function's name.
        function: Name,
        /// Where it is defined.
        span: Span,
    },
}

impl Error {
    /// The source at fault, or [`Span::NONE`] if it is the whole program.
    pub fn span(&self) -> Span {
        match *self {
            Self::CodeTooLarge | Self::DataTooLarge | Self::UnfitStub => Span::NONE,
            Self::FrameTooLarge { span, .. }
            | Self::SymbolNotConstant { span, .. }
            | Self::CannotFork { span, .. }
            | Self::TooManyArguments { span, .. } => span,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CodeTooLarge => {
                write!(
                    f,
                    "the program's machine code exceeds the limit of {} MB",
                    (DESCRIPTOR - CODE_BASE) >> 20
                )
            }
            Self::DataTooLarge => {
                write!(
                    f,
                    "the program's static data exceeds the limit of {} MB",
                    (DATA_END - DATA_BASE) >> 20
                )
            }
            Self::UnfitStub => f.write_str(
                "with these options, the linker makes no executable that has room for the program",
            ),
            Self::FrameTooLarge { function, .. } => {
                write!(
                    f,
                    "the stack frame of `{function}` exceeds the limit of {} MB",
                    MAX_FRAME_BYTES >> 20
                )
            }
            Self::SymbolNotConstant { function, .. } => {
                write!(f, "the name of a C symbol in `{function}` is not a constant")
            }
            Self::CannotFork { primitive, .. } => {
                let feature = match primitive {
                    Primitive::ForeignExpose | Primitive::ForeignAdopt => {
                        "an object that C returns"
                    }
                    primitive => &format!("`{}`", primitive.name()),
                };
                write!(f, "a program that forks tasks cannot have {feature}")
            }
            Self::TooManyArguments { function, .. } => {
                write!(
                    f,
                    "a call in `{function}` exceeds the limit of {ARGUMENT_WORDS} arguments or results"
                )
            }
        }
    }
}

impl std::error::Error for Error {}
