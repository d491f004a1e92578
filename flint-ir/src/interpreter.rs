//! The reference interpreter, which defines what a program means.
//!
//! `code` erases the types and gives each variable a slot, once. `machine` runs the result on a
//! stack of its own, so tail calls take no space and deep recursion needs no native stack. The
//! outside world is behind a [`Host`]. Where native code would be undefined, the interpreter stops
//! and says why.
//!
//! It also defines what a program can reach. Closures are flat, and a continuation holds only what
//! `liveness` says that each frame still needs. `collector` traces from the current continuation.

mod code;
mod collector;
mod foreign;
mod host;
mod liveness;
mod machine;
mod render;
mod state;
pub mod world;

use std::fmt;

pub use self::host::{CapturingHost, Errno, Host, SystemHost};
use self::state::{Limits, State};
use self::world::World;
use crate::{Diagnostic, Form, Program, Span};

/// Runs a program with no input and no files, and captures what it does.
///
/// ```
/// let program = flint_ir::parse(r#"let _ = sys.write_string(1, "hello", 0, 4)  add(1, 2)"#)?;
/// let outcome = flint_ir::interpret(&program);
/// assert_eq!(outcome.stdout, b"hell");
/// assert_eq!(outcome.ending.to_string(), "returned 3");
/// # Ok::<(), flint_ir::ParseError>(())
/// ```
pub fn interpret(program: &Program) -> Outcome {
    Interpreter::new(program).capture(CapturingHost::default())
}

pub(crate) fn execute(program: &Program, world: &mut World<'_>) -> Ending {
    machine::run(&code::compile(program), &program.sources, &mut world.0)
}

/// The settings for running one program, in either IR.
#[derive(Debug)]
pub struct Interpreter<'a, P = Program> {
    program: &'a P,
    limits: Limits,
}

impl<P> Copy for Interpreter<'_, P> {}

impl<P> Clone for Interpreter<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, P: Form> Interpreter<'a, P> {
    /// An interpreter with no limit on fuel.
    pub fn new(program: &'a P) -> Self {
        Self {
            program,
            limits: Limits { fuel: u64::MAX, has_weak_pointers: true, has_backtraces: true },
        }
    }

    /// Stops the program after this many calls. A throw counts as one, and so does a turn of a loop
    /// in CPS.
    #[must_use]
    pub fn with_fuel(mut self, fuel: u64) -> Self {
        self.limits.fuel = fuel;
        self
    }

    /// Stops the program if it makes a weak pointer. When one empties is all that a pass may change
    /// about a run, so this suits runs that are to be compared.
    #[must_use]
    pub fn without_weak_pointers(mut self) -> Self {
        self.limits.has_weak_pointers = false;
        self
    }

    /// Checks the program and runs it. As in native code, output buffers are written at the end,
    /// and then an uncaught exception is reported on the host's standard error.
    pub fn run(&self, host: &mut dyn Host) -> Ending {
        if let Err(error) = self.program.check() {
            return Ending::Stuck(Box::new(error));
        }
        let mut world = World(State::new(host, self.limits));
        let ending = self.program.execute(&mut world);
        world.0.finish(ending)
    }

    /// [Runs](Self::run) the program, and gives all that can be seen of the run. Backtraces are
    /// empty, since a pass may change them.
    pub fn capture(&self, mut host: CapturingHost) -> Outcome {
        let limits = Limits { has_backtraces: false, ..self.limits };
        let ending = Self { limits, ..*self }.run(&mut host);
        Outcome { stdout: host.stdout, stderr: host.stderr, ending }
    }
}

/// All that can be seen of a run. A pass must keep it the same.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// What was written to standard output.
    pub stdout: Vec<u8>,
    /// What was written to standard error.
    pub stderr: Vec<u8>,
    /// How the run ended.
    pub ending: Ending,
}

impl Outcome {
    /// The [status](Ending::exit_status) of the ending.
    pub fn exit_status(&self) -> u8 {
        self.ending.exit_status()
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Outcome")
            .field("stdout", &format_args!("\"{}\"", self.stdout.escape_ascii()))
            .field("stderr", &format_args!("\"{}\"", self.stderr.escape_ascii()))
            .field("ending", &self.ending)
            .finish()
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The program returned these values, shown to a bounded size.
    Returned(Vec<String>),
    /// It exited with this status.
    Exited(u8),
    /// It did not handle an exception with this name.
    Raised(String),
    /// It made more calls than it had fuel for.
    OutOfFuel,
    /// The interpreter could not go on. The program is ill typed, broke a precondition, reached
    /// `unreachable`, ran out of memory, or needs something that only native code has.
    Stuck(Box<Diagnostic>),
}

impl Ending {
    /// The status that a process would exit with.
    pub fn exit_status(&self) -> u8 {
        match *self {
            Self::Returned(_) => 0,
            Self::Exited(status) => status,
            Self::Raised(_) | Self::OutOfFuel | Self::Stuck(_) => 1,
        }
    }

    /// Whether the program ran to an end of its own, so that native code must end the same way.
    pub fn is_complete(&self) -> bool {
        !matches!(self, Self::OutOfFuel | Self::Stuck(_))
    }

    fn stuck(span: Span, message: impl Into<String>) -> Self {
        Self::Stuck(Box::new(Diagnostic::error(span, message)))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Returned(values) if values.is_empty() => write!(formatter, "returned"),
            Self::Returned(values) => write!(formatter, "returned {}", values.join(", ")),
            Self::Exited(status) => write!(formatter, "exited with status {status}"),
            Self::Raised(name) => write!(formatter, "raised {name}"),
            Self::OutOfFuel => write!(formatter, "ran out of fuel"),
            Self::Stuck(error) => write!(formatter, "{}", error.message),
        }
    }
}
