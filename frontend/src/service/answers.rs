//! What a [`Session`](super::Session) answers with.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

/// Some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file, whose [text](super::Session::text) the session has even if the disk does not.
    pub path: PathBuf,
    /// The offsets of the bytes.
    pub range: Range<usize>,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameKind {
    /// A value that is not a function.
    Variable,
    /// A variable whose type is a function's, or a name in a fixity declaration.
    Function,
    /// A variable of a function's parameters or of a rule's pattern.
    Parameter,
    /// A datatype's constructor.
    Constructor,
    /// An exception's constructor.
    Exception,
    /// A record's label.
    Field,
    /// A type constructor.
    Type,
    /// `'a`
    TypeVariable,
    /// A structure.
    Structure,
    /// A signature.
    Signature,
    /// A functor.
    Functor,
    /// A basis, in an ML Basis file.
    Basis,
}

/// What an occurrence of a name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// It declares or specifies the name.
    Definition,
    /// It starts a later clause of a function, or is in a later alternative of an or-pattern.
    Repetition,
    /// It refers to something. Labels and type variables always do.
    Use,
}

/// One identifier in a file. Each part of `A.B.x` is one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// Where it is in the file.
    pub range: Range<usize>,
    /// What it stands for.
    pub kind: NameKind,
    /// What it does.
    pub role: Role,
    /// Whether it is from the Basis, or another library that is built in.
    pub is_built_in: bool,
}

/// What there is to say about a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    /// Where the name is in the file.
    pub range: Range<usize>,
    /// SML that specifies it, such as `val map : ('a -> 'b) -> 'a list -> 'b list`.
    pub specification: String,
    /// Its type at this use, if that is not the general one.
    pub instance: Option<String>,
    /// The comment above its specification or its declaration, without brackets or margin.
    pub comment: Option<String>,
}

/// A name that could be written at some place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The name, without the qualifiers that are already there.
    pub name: String,
    /// What it stands for.
    pub kind: NameKind,
    /// The type of a value or a field. In a long list, only those that fit what is written have one.
    pub ty: Option<String>,
}

/// The names that could be written at some place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completions {
    /// The start of a name that is already there, and that any of them would replace.
    pub range: Range<usize>,
    /// Those that do not start in that way are among them, for a client that matches loosely.
    pub names: Vec<Completion>,
}

/// Something that a file declares or specifies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: NameKind,
    /// Where the name is.
    pub range: Range<usize>,
    /// Where the whole declaration is.
    pub extent: Range<usize>,
    /// What is declared inside that, in order.
    pub children: Vec<Symbol>,
}

/// A variable that is bound without a type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binder {
    /// Where its name is.
    pub range: Range<usize>,
    /// A variable, a function or a parameter.
    pub kind: NameKind,
    /// Its type.
    pub ty: String,
}

/// Why a name cannot be changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// There is no name here, or it is a label, a type variable or part of a fixity declaration.
    NothingToRename,
    /// The program has errors, which may hide some of the occurrences.
    HasErrors,
    /// It is from a library that is built in, or meets one of its specifications.
    BuiltIn,
    /// It occurs in the SML that is generated from the lexer or the grammar with this name.
    Generated(PathBuf),
    /// The new name is not an identifier.
    NotAnIdentifier,
    /// The new name would hide another, be hidden by it, or be read differently.
    Capture,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NothingToRename => "only a value, a type or a module can be renamed",
            Self::HasErrors => "the program has errors, which may hide some uses of this name",
            Self::BuiltIn => "this name is declared or specified by a built-in library",
            Self::Generated(path) => {
                return write!(
                    formatter,
                    "this name occurs in `{}`, which is generated",
                    path.display()
                );
            }
            Self::NotAnIdentifier => "the new name is not an identifier",
            Self::Capture => {
                "with the new name, some part of the program would mean something else"
            }
        })
    }
}

impl std::error::Error for Refusal {}
