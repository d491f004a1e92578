//! What a caller can choose.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

/// How to read and type-check a program.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What `int`, `word` and `real` mean.
    pub default_types: DefaultTypes,
    /// What `$(NAME)` means in ML Basis files. A later definition overrides an earlier one.
    pub path_definitions: Vec<PathDefinition>,
    /// Where to look for libraries under `$(SML_LIB)`, before those that are built in.
    pub library_path: Vec<PathBuf>,
    /// ML Basis annotations that hold everywhere, such as `warnUnused true`.
    pub default_annotations: Vec<String>,
    /// Admits equality where MLton does and the Definition does not: on the types of an `abstype`
    /// outside it, and on a functor's datatypes if the actual argument allows it.
    pub mlton_equality: bool,
    /// How much an uncaught exception says about where it came from.
    pub exception_trace: ExceptionTrace,
    /// A function such as `Main.main` to call last, with the command's name and its arguments. The
    /// program exits with the status that it gives.
    pub entry_point: Option<String>,
    /// Lowers the user's top-level declarations even if nothing uses them, so that they can be seen.
    pub keep_unused: bool,
    /// An address from which the program has zeroed 64-bit words to count its lines and branches in.
    /// [`Outcome::coverage`](crate::Outcome::coverage) then says what each counts.
    pub counters: Option<i64>,
}

impl Options {
    /// Takes MLton's defaults, and follows it where it departs from the Definition.
    pub fn follow_mlton(&mut self) {
        self.default_types = DefaultTypes::MLTON;
        self.mlton_equality = true;
        self.exception_trace = ExceptionTrace::Off;
    }

    /// The path variables that describe the target and the default types, as MLton names them.
    pub fn predefined_path_variables(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let DefaultTypes { int, word, real } = self.default_types;
        let int = match int {
            IntType::Int32 => "int32",
            IntType::Int64 => "int64",
            IntType::IntInf => "intinf",
        };
        [
            ("TARGET", "self"),
            ("TARGET_ARCH", "amd64"),
            ("TARGET_OS", "linux"),
            ("OBJPTR_REP", "rep64"),
            ("SEQINDEX_INT", "int64"),
            ("DEFAULT_CHAR", "char8"),
            ("DEFAULT_WIDECHAR", "widechar32"),
            ("DEFAULT_INT", int),
            ("DEFAULT_REAL", if real == RealType::Real32 { "real32" } else { "real64" }),
            ("DEFAULT_WORD", if word == WordType::Word32 { "word32" } else { "word64" }),
        ]
        .into_iter()
    }
}

/// A source of path variables.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathDefinition {
    /// A name and its value.
    Variable(String, OsString),
    /// A file with a name and a value on each line.
    Map(PathBuf),
}

/// How much an uncaught exception says about where it came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExceptionTrace {
    /// Nothing, as with MLton.
    Off,
    /// Where it was first raised, and the calls that led there, apart from tail calls.
    #[default]
    Origin,
    /// The same.
    History,
}

/// The types of constants and operators that nothing else determines. By default all have 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DefaultTypes {
    /// The type `int`.
    pub int: IntType,
    /// The type `word`.
    pub word: WordType,
    /// The type `real`.
    pub real: RealType,
}

impl DefaultTypes {
    /// MLton's defaults: `int` and `word` have 32 bits.
    pub const MLTON: Self =
        Self { int: IntType::Int32, word: WordType::Word32, real: RealType::Real64 };

    /// Makes the type called `name`, such as `int32` or `intinf`, the default of its class.
    pub fn set(&mut self, name: &str) -> Result<(), UnknownDefaultType> {
        match name {
            "int32" => self.int = IntType::Int32,
            "int64" => self.int = IntType::Int64,
            "intinf" => self.int = IntType::IntInf,
            "word32" => self.word = WordType::Word32,
            "word64" => self.word = WordType::Word64,
            "real32" => self.real = RealType::Real32,
            "real64" => self.real = RealType::Real64,
            // MLton accepts these too, and each is the only choice.
            "char8" | "widechar32" => {}
            _ => return Err(UnknownDefaultType { name: name.into() }),
        }
        Ok(())
    }
}

/// A choice for `int`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntType {
    /// `Int32.int`
    Int32,
    /// `Int64.int`
    #[default]
    Int64,
    /// `IntInf.int`
    IntInf,
}

/// A choice for `word`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WordType {
    /// `Word32.word`
    Word32,
    /// `Word64.word`
    #[default]
    Word64,
}

/// A choice for `real`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RealType {
    /// `Real32.real`
    Real32,
    /// `Real64.real`
    #[default]
    Real64,
}

/// The error of [`DefaultTypes::set`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownDefaultType {
    name: String,
}

impl fmt::Display for UnknownDefaultType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let choices = "int32, int64, intinf, word32, word64, real32 and real64";
        write!(formatter, "`{}` cannot be a default type: the choices are {choices}", self.name)
    }
}

impl std::error::Error for UnknownDefaultType {}
