//! IR text as a tree, before its names are bound.

use super::lexer::Identifier;
use crate::{Constraint, Inlining, Literal, Primitive, Span};

pub(super) struct File {
    pub(super) datatypes: Vec<Datatype>,
    pub(super) abbreviations: Vec<Abbreviation>,
    pub(super) main: Body,
}

pub(super) struct Datatype {
    pub(super) name: Identifier,
    pub(super) parameters: Vec<(Identifier, Constraint)>,
    pub(super) constructors: Vec<(Identifier, Vec<Type>)>,
}

pub(super) struct Abbreviation {
    pub(super) name: Identifier,
    pub(super) parameters: Vec<(Identifier, Constraint)>,
    pub(super) definition: Type,
}

pub(super) struct Type {
    pub(super) kind: TypeKind,
    pub(super) span: Span,
}

pub(super) enum TypeKind {
    Named(Identifier, Vec<Type>),
    Record(Vec<Type>),
    Object(Vec<Type>, Vec<Type>),
    Function(Vec<Type>, Vec<Type>),
    Forall(Vec<(Identifier, Constraint)>, Vec<Type>),
    Exists(Vec<(Identifier, Constraint)>, Box<Type>),
    Lambda(Vec<Identifier>, Box<Type>),
}

pub(super) struct Body {
    pub(super) bindings: Vec<Binding>,
    pub(super) tail: Term,
}

pub(super) enum Binding {
    Let(Vec<(Identifier, Option<Type>)>, Term),
    Functions(Vec<(Identifier, Function)>),
    Abstraction(Box<Abstraction>),
}

pub(super) struct Abstraction {
    pub(super) name: Identifier,
    pub(super) parameters: Vec<(Identifier, Constraint)>,
    pub(super) results: Option<Vec<Type>>,
    pub(super) body: Body,
}

/// What stands before `fn`.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) inlining: Inlining,
    pub(super) forbids_allocation: bool,
}

pub(super) struct Function {
    pub(super) mark: Mark,
    pub(super) parameters: Vec<(Identifier, Type)>,
    pub(super) results: Option<Vec<Type>>,
    pub(super) body: Body,
}

/// Operands are terms too: the resolver names those that are not atoms.
pub(super) struct Term {
    pub(super) kind: Box<TermKind>,
    pub(super) span: Span,
}

pub(super) enum TermKind {
    Literal(Literal),
    /// A variable, call, instantiation, constructor or primitive, according to what `head` is.
    Use {
        head: Head,
        types: Option<Vec<Type>>,
        operands: Option<Vec<Term>>,
    },
    Record(Vec<Term>),
    Select(Term, u32),
    /// A call of a function that has no name.
    Call(Term, Vec<Term>),
    Lambda(Function),
    Return(Vec<Term>),
    Raise(Term),
    Unreachable,
    If(Term, Body, Body),
    Switch(Term, Vec<Arm>),
    Try(Body, Identifier, Body),
    Pack {
        witnesses: Vec<Type>,
        contents: Term,
        ty: Type,
    },
    Unpack {
        package: Term,
        hidden: Vec<Identifier>,
        contents: Identifier,
        body: Body,
    },
}

pub(super) enum Head {
    Identifier(Identifier),
    Primitive(Primitive),
}

pub(super) struct Arm {
    pub(super) pattern: Pattern,
    pub(super) span: Span,
    pub(super) body: Body,
}

pub(super) enum Pattern {
    Default,
    Literal(Literal),
    Named(Identifier, Option<Vec<Identifier>>),
}
