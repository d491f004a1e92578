//! The syntax tree of the module language.

use std::sync::Arc;

use flint_ir::{Diagnostic, Span};

use super::{
    ConstructorBinding, Damage, Datatypes, Declaration, Expression, Identifier, Path, Type,
    TypeBinding,
};

/// What a file can give to others by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ModuleKind {
    Structure,
    Signature,
    Functor,
}

impl ModuleKind {
    pub(crate) const ALL: [Self; 3] = [Self::Structure, Self::Signature, Self::Functor];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Structure => "structure",
            Self::Signature => "signature",
            Self::Functor => "functor",
        }
    }
}

/// One source file.
#[derive(Debug, Default)]
pub(crate) struct Program {
    /// The runs of declarations between top-level semicolons. Each is one `topdec` of the
    /// Definition, so overloading and flexible records must be resolved by its end.
    pub groups: Box<[Box<[ModuleDeclaration]>]>,
    /// Its syntax errors.
    pub errors: Box<[Diagnostic]>,
    /// The whole file.
    pub span: Span,
    /// In tokens, as for [`FunctorBinding::size`].
    pub size: usize,
    /// Whether it has the identifier `use`.
    pub mentions_use: bool,
    /// Those that stand before no `val` or `fun` binding.
    pub stray_attributes: Box<[super::Attribute]>,
}

/// A `strdec` or a `topdec`.
#[derive(Debug)]
pub(crate) struct ModuleDeclaration {
    pub kind: ModuleDeclarationKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ModuleDeclarationKind {
    /// A `local` that holds only core declarations is one of these.
    Core(Declaration),
    Structure(Box<[StructureBinding]>),
    Local(Box<[ModuleDeclaration]>, Box<[ModuleDeclaration]>),
    /// Only at top level, which for SML/NJ goes on inside `local`.
    Signature(Box<[SignatureBinding]>),
    /// Only at top level. An environment keeps the binding, to elaborate it when it is applied.
    Functor(Box<[Arc<FunctorBinding>]>),
    /// Only at top level, where `e;` means `val it = e;`.
    Expression(Expression),
    Damaged(Box<Damage<ModuleDeclaration>>),
}

/// `name = body`. The parser moves an ascription on the name to the body.
#[derive(Debug)]
pub(crate) struct StructureBinding {
    pub name: Identifier,
    pub body: Structure,
}

#[derive(Debug)]
pub(crate) struct SignatureBinding {
    pub name: Identifier,
    pub body: Signature,
}

/// `name (parameter : signature) = body`. The parser moves a result signature to the body.
#[derive(Debug)]
pub(crate) struct FunctorBinding {
    pub name: Identifier,
    /// `None` for `name (specifications)`, whose parameter is open in the body.
    pub parameter: Option<Identifier>,
    pub signature: Signature,
    pub body: Structure,
    /// The length of the body in tokens, where a long constant counts as several.
    pub size: usize,
}

#[derive(Debug)]
pub(crate) struct Structure {
    pub kind: StructureKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum StructureKind {
    Struct(Box<[ModuleDeclaration]>),
    Path(Path),
    Ascription(Box<Structure>, Opacity, Box<Signature>),
    /// The parser wraps the argument of `F (declarations)` in a `Struct`.
    Apply(Identifier, Box<Structure>),
    Let(Box<[ModuleDeclaration]>, Box<Structure>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opacity {
    /// `:`
    Transparent,
    /// `:>`
    Opaque,
}

#[derive(Debug)]
pub(crate) struct Signature {
    pub kind: SignatureKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum SignatureKind {
    Sig(Box<[Specification]>),
    Name(Identifier),
    /// Every constraint that follows a signature, to be applied in order.
    Where(Box<Signature>, Box<[Constraint]>),
}

#[derive(Debug)]
pub(crate) enum Constraint {
    Type(WhereType),
    /// SML/NJ's `where path = definition`. Without a path it is the `= definition` that may end the
    /// specification of a structure, and concerns the whole signature.
    Structure {
        path: Option<Path>,
        definition: Path,
    },
}

/// `where type parameters path = ty`
#[derive(Debug)]
pub(crate) struct WhereType {
    pub parameters: Box<[Identifier]>,
    pub path: Path,
    pub ty: Type,
}

#[derive(Debug)]
pub(crate) struct Specification {
    pub kind: SpecificationKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum SpecificationKind {
    Val(Box<[(Identifier, Type)]>),
    Type(Box<[TypeDescription]>),
    Eqtype(Box<[TypeDescription]>),
    /// `type t = ty and ...`
    Abbreviation(Box<[TypeBinding]>),
    Datatype(Datatypes),
    Replication(Identifier, Path),
    Exception(Box<[ConstructorBinding]>),
    Structure(Box<[(Identifier, Signature)]>),
    /// One signature, or several names.
    Include(Box<[Signature]>),
    /// Constrains the specifications before it in the same signature.
    SharingTypes(Box<[Path]>),
    SharingStructures(Box<[Path]>),
    Damaged(Box<Damage<Specification>>),
}

/// `parameters name`
#[derive(Debug)]
pub(crate) struct TypeDescription {
    pub parameters: Box<[Identifier]>,
    pub name: Identifier,
}
