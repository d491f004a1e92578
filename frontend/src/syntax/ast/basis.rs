//! The syntax tree of ML Basis files, with each path replaced by the file that it names.

use std::sync::Arc;

use flint_ir::{Diagnostic, Span};
use hashbrown::HashMap;
use la_arena::{Arena, Idx};

use super::{Identifier, ModuleKind, Program};
use crate::bundle::Bundle;

/// Every file of a program, parsed.
#[derive(Debug, Default)]
pub(crate) struct Project {
    /// The files on the command line, as if an ML Basis file listed them. If one is SML source,
    /// the list starts with [`Library::Default`].
    pub root: Box<[BasisDeclaration]>,
    /// In force at the start of the root and of each ML Basis file.
    pub default_annotations: Box<[Annotation]>,
    pub basis_files: Arena<BasisFile>,
    pub programs: Arena<Arc<Program>>,
    /// Of the programs that have any.
    pub inclusions: HashMap<ProgramId, Inclusions>,
    pub listings: Vec<Listing>,
    /// Whether an error, other than in the syntax of SML, has left some of the program out.
    pub is_partial: bool,
}

/// What each top-level `use "file"` of a program would include, by the declaration's start.
pub(crate) type Inclusions = Arc<[(u32, Result<Included, Diagnostic>)]>;

#[derive(Clone, Debug)]
pub(crate) struct Included {
    pub program: Arc<Program>,
    pub inclusions: Inclusions,
}

/// A file that has not changed is not parsed again, so it has the very same tree.
impl PartialEq for Included {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.program, &other.program) && self.inclusions == other.inclusions
    }
}

/// A module that a CM file names among its exports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Listing {
    pub kind: ModuleKind,
    pub name: Identifier,
    pub declaration: Span,
}

pub(crate) type ProgramId = Idx<Arc<Program>>;

/// An `.mlb` file. It is elaborated once, in the empty basis and with the default annotations.
#[derive(Debug)]
pub(crate) struct BasisFile {
    pub declarations: Box<[BasisDeclaration]>,
}

#[derive(Debug)]
pub(crate) enum BasisDeclaration {
    /// SML source, which is elaborated each time that it is named.
    Program(ProgramId),
    File(Idx<BasisFile>),
    Library(Library),
    Basis(Box<[(Identifier, BasisExpression)]>),
    Local(Box<[BasisDeclaration]>, Box<[BasisDeclaration]>),
    Open(Box<[Identifier]>),
    Structure(Box<[Renaming]>),
    Signature(Box<[Renaming]>),
    Functor(Box<[Renaming]>),
    /// Annotations that only concern parsing, or have no effect, are already gone.
    Annotated(Box<[Annotation]>, Box<[BasisDeclaration]>),
}

impl BasisDeclaration {
    /// Binds one module of `from`, and nothing else.
    pub(crate) fn import(from: Self, kind: ModuleKind, name: Identifier) -> Self {
        let renamings = [Renaming { new: name, old: name }].into();
        let binding = match kind {
            ModuleKind::Structure => Self::Structure(renamings),
            ModuleKind::Signature => Self::Signature(renamings),
            ModuleKind::Functor => Self::Functor(renamings),
        };
        Self::Local([from].into(), [binding].into())
    }
}

#[derive(Debug)]
pub(crate) enum BasisExpression {
    Bas(Box<[BasisDeclaration]>),
    Name(Identifier),
    Let(Box<[BasisDeclaration]>, Box<BasisExpression>),
}

/// `new = old`. A lone name is both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Renaming {
    pub new: Identifier,
    pub old: Identifier,
}

/// An ML Basis file under `$(SML_LIB)` that is built into the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Library {
    /// `basis.mlb`
    Basis,
    /// `pervasive.mlb`: the top-level types, values, exceptions and fixities, without modules.
    Pervasive,
    /// `mlton.mlb`
    Mlton,
    /// `sml-nj.mlb`
    SmlNj,
    /// `unsafe.mlb`
    Unsafe,
    /// `fork-join.mlb`
    ForkJoin,
    /// `mpl.mlb`
    Mpl,
    /// `default.mlb`: all of the above.
    Default,
    /// `c-types.mlb`
    CTypes,
    /// `infixes.mlb`
    Infixes,
    /// `basis-none.mlb`
    Bare,
    Bundled(Bundle),
}

/// An annotation that the elaborator acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Annotation {
    AllowFfi(bool),
    AllowOverload(bool),
    AllowPrim(bool),
    DeadCode(bool),
    ForceUsed,
    ResolveScope(ResolveScope),
    ValrecConstr(Report),
    WarnUnused(bool),
    SequenceNonUnit(Report),
    NonexhaustiveMatch(Report),
    NonexhaustiveBind(Report),
    NonexhaustiveRaise(Report),
    RedundantMatch(Report),
    RedundantBind(Report),
    RedundantRaise(Report),
    /// Whether a match that misses only exception constructors goes unreported.
    IgnoreNonexhaustiveExnMatch(bool),
    IgnoreNonexhaustiveExnBind(bool),
    IgnoreNonexhaustiveExnRaise(bool),
}

/// The class of phrase by whose end overloading and flexible records must be resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ResolveScope {
    Dec,
    Strdec,
    Topdec,
    Program,
}

/// What to do about a doubtful construct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Report {
    Ignore,
    Warn,
    Error,
}
