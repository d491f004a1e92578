//! The syntax tree of Standard ML: the core language here, modules and ML Basis files below.
//!
//! The tree keeps what the user wrote. Derived forms stay as they are, so that messages can speak
//! of them; only parentheses, record puns and the `val {x : t as p}` row are expanded.
//!
//! Fixity is scoped, and a scope can span files, which are parsed independently. So the parser
//! leaves every run of juxtaposed atoms *flat*, and the elaborator resolves it with
//! [`super::fixity`] once it knows which identifiers are infix.
//!
//! A tree is never changed: a functor's body is elaborated again at each application. Its height,
//! counting a few items of a flat run as a level, is at most [`super::NESTING_LIMIT`].

mod basis;
mod modules;
mod walk;

pub(crate) use basis::*;
pub(crate) use modules::*;
pub(crate) use walk::Walk;

use std::fmt;

use std::sync::Arc;

use dashu_int::{IBig, UBig};
use flint_ir::{Name, Span};

/// An unqualified identifier. A type variable's name includes its primes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identifier {
    pub name: Name,
    pub span: Span,
}

/// A possibly qualified identifier, such as `A.B.x`.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// The structures that lead to `name`, outermost first.
    pub qualifiers: Box<[Name]>,
    pub name: Name,
    pub span: Span,
}

impl From<Identifier> for Path {
    fn from(Identifier { name, span }: Identifier) -> Self {
        Self { qualifiers: Box::default(), name, span }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for qualifier in &self.qualifiers {
            write!(formatter, "{}.", qualifier.as_str())?;
        }
        formatter.write_str(self.name.as_str())
    }
}

/// A record label. The derived order is that of a record's fields: numbers first, by value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Label {
    /// Counts from 1.
    Number(u32),
    Name(Name),
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Name(name) => formatter.write_str(name.as_str()),
        }
    }
}

/// One row of a record expression, pattern or type. The parser rejects repeated labels.
#[derive(Debug)]
pub(crate) struct Field<T> {
    pub label: Label,
    pub label_span: Span,
    pub value: T,
}

/// A special constant. Its type is not known yet, so nothing is checked against a range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    Int(IBig),
    Word(UBig),
    /// The digits in the form that `str::parse` reads, so that each precision rounds only once.
    Real(Box<str>),
    Char(u32),
    /// One element for each source byte or escape sequence; a numeric escape may exceed 255.
    /// Every expansion of a functor shares them.
    String(Arc<[u32]>),
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub kind: ExpressionKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ExpressionKind {
    Literal(Literal),
    /// A variable or constructor in a place where its fixity does not matter.
    Path(Path),
    /// An unqualified identifier without `op`. It occurs only as an item of a `Flat` run, and
    /// resolution turns it into [`super::fixity::Resolved::Identifier`] or an operator.
    Bare(Name),
    /// Applications and infix operators: see [`super::fixity::resolve`]. A lone `x` is a run too,
    /// since it is an error if `x` is infix.
    Flat(Box<[Expression]>),
    /// In source order, which is the order of evaluation.
    Record(Box<[Field<Expression>]>),
    /// `()`, or two or more components.
    Tuple(Box<[Expression]>),
    List(Box<[Expression]>),
    /// `#[a, b]`
    Vector(Box<[Expression]>),
    /// `#label`
    Selector(Label),
    /// `(a; b)`, with two or more parts. The body of a `let` may be one.
    Sequence(Box<[Expression]>),
    Let(Box<[Declaration]>, Box<Expression>),
    Typed(Box<Expression>, Box<Type>),
    AndAlso(Box<Expression>, Box<Expression>),
    OrElse(Box<Expression>, Box<Expression>),
    Handle(Box<Expression>, Box<[Rule]>),
    Raise(Box<Expression>),
    If(Box<Expression>, Box<Expression>, Box<Expression>),
    While(Box<Expression>, Box<Expression>),
    Case(Box<Expression>, Box<[Rule]>),
    Fn(Box<[Rule]>),
    Extension(Box<Extension>),
    /// What the [guess](Damage::guess) at a declaration lacks.
    Missing,
}

/// `pattern => body`
#[derive(Debug)]
pub(crate) struct Rule {
    pub pattern: Pattern,
    pub body: Expression,
}

/// An expression that reaches outside the language, such as `_import "cos" pure : real -> real;`.
#[derive(Debug)]
pub(crate) struct Extension {
    pub kind: ExtensionKind,
    /// The quoted name, or `None` for the `*` of `_import *` and `_symbol *`.
    pub name: Option<Name>,
    pub attributes: Box<[Identifier]>,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExtensionKind {
    /// `_prim`
    Primitive,
    Import,
    Export,
    Symbol,
    Address,
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum PatternKind {
    Wildcard,
    /// Never a real.
    Literal(Literal),
    /// A variable or constant constructor in a place where its fixity does not matter.
    Path(Path),
    /// As [`ExpressionKind::Bare`].
    Bare(Name),
    /// Constructor applications, prefix and infix: see [`super::fixity::resolve`].
    Flat(Box<[Pattern]>),
    Record {
        fields: Box<[Field<Pattern>]>,
        /// Whether the fields end with `...`.
        flexible: bool,
    },
    /// `()`, or two or more components.
    Tuple(Box<[Pattern]>),
    List(Box<[Pattern]>),
    Vector(Box<[Pattern]>),
    Typed(Box<Pattern>, Box<Type>),
    /// `variable : ty as pattern`
    Layered {
        variable: Identifier,
        ty: Option<Box<Type>>,
        pattern: Box<Pattern>,
    },
    /// Two or more alternatives.
    Or(Box<[Pattern]>),
}

#[derive(Debug)]
pub(crate) struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum TypeKind {
    Variable(Name),
    Record(Box<[Field<Type>]>),
    /// Two or more components.
    Tuple(Box<[Type]>),
    Constructor(Box<[Type]>, Path),
    Function(Box<Type>, Box<Type>),
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub kind: DeclarationKind,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum DeclarationKind {
    /// `val 'a plain and rec recursive`: `rec` covers every binding after it.
    Val {
        type_variables: Box<[Identifier]>,
        plain: Box<[ValueBinding]>,
        recursive: Box<[ValueBinding]>,
    },
    Fun {
        type_variables: Box<[Identifier]>,
        functions: Box<[FunctionBinding]>,
    },
    Type(Box<[TypeBinding]>),
    Datatype(Datatypes),
    /// `datatype name = datatype original`
    Replication(Identifier, Path),
    Abstype(Datatypes, Box<[Declaration]>),
    Exception(Box<[ExceptionBinding]>),
    Local(Box<[Declaration]>, Box<[Declaration]>),
    Open(Box<[Path]>),
    Fixity(Fixity, Box<[Identifier]>),
    /// `do e`, which means `val () = e`.
    Do(Expression),
    Overload(Box<Overload>),
    Damaged(Box<Damage<Declaration>>),
}

/// What is known of a declaration or a specification that has a syntax error.
#[derive(Debug)]
pub(crate) struct Damage<T> {
    /// What it parses as, if all that it lacks is taken as read.
    pub guess: Option<T>,
    /// The names that stand where it would bind them.
    pub declared: Box<[(Casualty, Identifier)]>,
    /// Every name in it.
    pub mentioned: Box<[Name]>,
    /// Whether it may bind any name at all, because it lacks its own or has `open` or `include`.
    pub may_bind_any: bool,
}

impl<T> Damage<T> {
    pub(crate) fn modules(&self) -> impl Iterator<Item = (ModuleKind, Identifier)> {
        self.declared.iter().filter_map(|&(casualty, name)| match casualty {
            Casualty::Module(kind) => Some((kind, name)),
            _ => None,
        })
    }
}

/// What a damaged declaration would have made of a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Casualty {
    /// Unless it is a constructor, in a pattern.
    Variable,
    /// It follows the first name of a `fun`, so it is the function if it is infix.
    Operator,
    Constructor,
    Exception,
    Type,
    Module(ModuleKind),
}

/// MLton's `_overload priority name : ty as variant and ...`
#[derive(Debug)]
pub(crate) struct Overload {
    pub priority: Option<u8>,
    pub name: Identifier,
    pub ty: Type,
    pub variants: Box<[Path]>,
}

/// How an identifier is parsed. Precedences run from 0 to 9.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Fixity {
    #[default]
    Nonfix,
    Left(u8),
    Right(u8),
}

#[derive(Debug)]
pub(crate) struct ValueBinding {
    pub attributes: Box<[Attribute]>,
    pub pattern: Pattern,
    pub expression: Expression,
}

/// `(*@name text*)`
#[derive(Debug)]
pub(crate) struct Attribute {
    pub name: Name,
    pub text: String,
    /// If not, it is an ordinary comment, which may have been meant as an attribute.
    pub is_well_formed: bool,
    pub span: Span,
}

/// The clauses of one function: see [`super::fixity::resolve_function`].
#[derive(Debug)]
pub(crate) struct FunctionBinding {
    pub attributes: Box<[Attribute]>,
    pub clauses: Box<[Clause]>,
    pub span: Span,
}

/// `head : result = body`
#[derive(Debug)]
pub(crate) struct Clause {
    /// The function's name and its parameters, as a flat run.
    pub head: Box<[Pattern]>,
    pub result: Option<Type>,
    pub body: Expression,
}

/// `parameters name = ty`
#[derive(Debug)]
pub(crate) struct TypeBinding {
    pub parameters: Box<[Identifier]>,
    pub name: Identifier,
    pub ty: Type,
}

/// Mutually recursive datatypes, in a declaration or a specification.
#[derive(Debug)]
pub(crate) struct Datatypes {
    pub bindings: Box<[DatatypeBinding]>,
    pub withtype: Box<[TypeBinding]>,
    /// Whether each abbreviation sees those before it, as in SML/NJ.
    pub is_sequential: bool,
}

#[derive(Debug)]
pub(crate) struct DatatypeBinding {
    pub parameters: Box<[Identifier]>,
    pub name: Identifier,
    pub constructors: Box<[ConstructorBinding]>,
}

/// `name of argument`, for a datatype or an exception.
#[derive(Debug)]
pub(crate) struct ConstructorBinding {
    pub name: Identifier,
    pub argument: Option<Type>,
}

#[derive(Debug)]
pub(crate) enum ExceptionBinding {
    New(ConstructorBinding),
    /// `exception name = original`
    Alias(Identifier, Path),
}
