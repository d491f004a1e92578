//! The typed tree: what elaboration makes and lowering reads.
//!
//! It is core Standard ML with every name resolved and every type known. Modules are gone: a
//! structure has dissolved into its declarations, a functor's body appears once for each
//! application, and an opaque type has become its implementation.
//!
//! ```text
//! structure S :> sig val first : 'c * int -> 'c end =      fun ['a, 'b] first (x, _) = x
//!   struct fun first (x, _) = x end
//! val one = S.first ("one", 1)                             val one = first [string, int] ("one", 1)
//! ```
//!
//! As the example shows, a signature that narrows a value's type leaves no code behind: each use
//! names the original variable, with the type arguments that the original wants.
//!
//! Every variable is bound once. A type that nothing determines reads as `unit`, and so does a
//! [`View::Parameter`](crate::types::View::Parameter) in a group of functions that does not bind it.

mod walk;

use flint_ir::{Attributes, Diagnostic, Inlining, Name, Span};
use hashbrown::HashSet;
use la_arena::Idx;

pub(crate) use self::walk::Node;
use crate::journal::Arena;
use crate::syntax::ast::{Label, Literal, Report};
use crate::types::{Constructor, DatatypeId, TypeId, TypeList, Types};

/// A whole program without errors.
#[derive(Debug)]
pub(crate) struct Program {
    pub types: Types,
    pub tree: Tree,
    /// The declarations of the Basis files that were looked at, each after those that it needs.
    /// Most of them are unused.
    pub library: Vec<Declaration>,
    pub user: Vec<Declaration>,
    pub showing: Showing,
    /// The Basis's `Finish.normally : unit -> unit`.
    pub finish_normally: ExpressionId,
    /// The Basis's `Finish.uncaught : exn -> unit`.
    pub finish_uncaught: ExpressionId,
}

/// What it takes of the library to show values.
#[derive(Debug, Default)]
pub(crate) struct Showing {
    /// `ValueText.view`, if that has been elaborated.
    pub view: Option<TypeId>,
    /// The datatypes of the Basis whose constructors no program can name.
    pub private_datatypes: HashSet<DatatypeId>,
}

/// The nodes of a program. It also holds nodes that no declaration reaches: the bodies of functors
/// as they were checked, before any application.
#[derive(Debug, Default)]
pub(crate) struct Tree {
    pub variables: Arena<Variable>,
    pub exceptions: Arena<Exception>,
    pub expressions: Arena<Expression>,
    pub patterns: Arena<Pattern>,
    pub matches: Arena<Match>,
}

pub(crate) type VariableId = Idx<Variable>;
pub(crate) type ExceptionId = Idx<Exception>;
pub(crate) type ExpressionId = Idx<Expression>;
pub(crate) type PatternId = Idx<Pattern>;
pub(crate) type MatchId = Idx<Match>;

#[derive(Debug)]
pub(crate) struct Variable {
    pub name: Name,
    pub span: Span,
    /// In terms of the parameters of the declaration that binds the variable.
    pub ty: TypeId,
    pub marks: Marks,
}

impl Variable {
    pub(crate) fn new(name: Name, span: Span, ty: TypeId) -> Self {
        Self { name, span, ty, marks: Marks::default() }
    }
}

/// What the attributes of a variable's binding come to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub inlining: Inlining,
    pub forbids_allocation: bool,
    /// Those that are not built in.
    pub attributes: Attributes,
}

/// An exception declaration. `exception A = B` makes none: uses of `A` name `B`'s.
#[derive(Debug)]
pub(crate) struct Exception {
    pub name: Name,
    pub span: Span,
    pub argument: Option<TypeId>,
    /// `Overflow`, `Div`, `Subscript`, `Size`, `Bind` and `Match` have no [`Declaration`].
    pub is_primitive: bool,
}

/// Each has the full name of the structure that was being declared around it, if any.
#[derive(Debug)]
pub(crate) enum Declaration {
    /// `val pattern = expression`. If there are parameters, the expression is non-expansive, and
    /// each variable of the pattern takes all of them.
    Val {
        parameters: TypeList,
        structure: Option<Name>,
        pattern: PatternId,
        expression: ExpressionId,
        span: Span,
        /// Whether it may go, effects and all, if it binds variables and none is used (`deadCode`).
        is_dispensable: bool,
    },
    /// `fun` or `val rec`. Outside the group each function takes all the parameters. Inside it the
    /// functions are monomorphic, and their uses have no type arguments. The functions that one
    /// declaration joins by `and` may make several groups, which then share some parameters.
    Functions {
        parameters: TypeList,
        structure: Option<Name>,
        functions: Box<[(VariableId, MatchId)]>,
    },
    /// Makes a new tag each time that it is evaluated.
    Exception(ExceptionId, Option<Name>),
}

#[derive(Debug)]
pub(crate) struct Expression {
    pub kind: ExpressionKind,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum ExpressionKind {
    /// It is in range for its type.
    Literal(Literal),
    /// An identifier, and its type arguments.
    Value(Value, TypeList),
    /// In the order of evaluation.
    Record(Box<[(Label, ExpressionId)]>),
    /// A record whose labels are 1 to n.
    Tuple(Box<[ExpressionId]>),
    List(Box<[ExpressionId]>),
    Vector(Box<[ExpressionId]>),
    /// `#label`, a function.
    Selector(Label),
    Sequence(Box<[ExpressionId]>),
    Let(Box<[Declaration]>, ExpressionId),
    /// An infix operator is applied to a [`Self::Tuple`].
    Apply(ExpressionId, ExpressionId),
    Fn(MatchId),
    Case(ExpressionId, MatchId),
    Handle(ExpressionId, MatchId),
    Raise(ExpressionId),
    If(ExpressionId, ExpressionId, ExpressionId),
    AndAlso(ExpressionId, ExpressionId),
    OrElse(ExpressionId, ExpressionId),
    While(ExpressionId, ExpressionId),
    /// `_prim "name"`, a function. Neither the name nor the type has been checked.
    Primitive(Name),
    /// `_import "symbol"`, a function. Whether C can take its type has not been checked.
    Import {
        symbol: Name,
        is_pure: bool,
    },
    /// Any other way to reach C. Its type has not been checked either.
    Foreign(Foreign),
}

impl ExpressionKind {
    /// Whether it is the function that takes any value apart, for showing.
    pub(crate) fn is_view(&self) -> bool {
        matches!(self, Self::Primitive(name) if name.as_str() == "value.view")
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Foreign {
    /// `_import *`
    Indirect { is_pure: bool },
    /// `_address "symbol"`
    Address(Name),
    /// `_symbol "symbol"`, which `alloc` also defines, or `_symbol *`.
    Symbol { name: Option<Name>, is_defined: bool },
    /// `_export "symbol"`
    Export(Name),
}

/// What a value identifier stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Variable(VariableId),
    /// Its type arguments are those of the datatype.
    Constructor(Constructor),
    Exception(ExceptionId),
    /// `ref`
    Ref,
    /// `=`
    Equal,
    /// `<>`
    NotEqual,
    /// Its one type argument is the type of its operands: an integer or word of 8, 16, 32 or 64
    /// bits, `intinf`, a real, a character or `string`. At any other type, the operator has been
    /// replaced by the Basis's function.
    Overloaded(Operator),
    /// A name that `_overload` declares, by its place in the elaborator's list. Each use is replaced
    /// by a variant.
    Variants(u32),
    /// A value of a functor's formal parameter, or one whose declaration has an error. No
    /// declaration of a [`Program`] reaches one.
    Formal,
}

/// An overloaded operator (Definition, appendix E).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/`
    Divide,
    Div,
    Mod,
    Negate,
    Abs,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The rules of a `fn`, `case` or `handle`, or the clauses of a function.
#[derive(Debug)]
pub(crate) struct Match {
    /// At least one. All have the same number of patterns.
    pub rules: Box<[Rule]>,
    pub span: Span,
    /// One of its rules that seems meant for an outer match, or one meant for it that an inner took.
    pub stray: Option<StrayRule>,
}

/// A rule that seems to belong to the match around the one that has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StrayRule {
    /// Its pattern.
    pub rule: Span,
    /// The first pattern of the match that has it.
    pub inner: Span,
}

impl StrayRule {
    pub(crate) fn explain(self, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = match diagnostic.span == self.rule {
            true => diagnostic,
            false => diagnostic.with_label(self.rule, "this rule belongs to the inner match"),
        };
        diagnostic.with_label(self.inner, "the inner match starts here").with_help(
            "an inner `case`, `fn` or `handle` takes all the rules after it: put it in parentheses",
        )
    }
}

#[derive(Debug)]
pub(crate) struct Rule {
    /// One for each curried parameter of a `fun` clause, and otherwise just one.
    pub patterns: Box<[PatternId]>,
    pub body: ExpressionId,
    /// Covers the patterns.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Pattern {
    pub kind: PatternKind,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum PatternKind {
    Wildcard,
    Variable(VariableId),
    /// `variable as pattern`
    Layered(VariableId, PatternId),
    /// Never a real, and in range for its type.
    Literal(Literal),
    Constructor(Constructor, Option<PatternId>),
    Exception(ExceptionId, Option<PatternId>),
    Ref(PatternId),
    /// A record or tuple, in source order. The pattern's type has all the labels, of which a
    /// flexible pattern names only some.
    Record(Box<[(Label, PatternId)]>),
    List(Box<[PatternId]>),
    Vector(Box<[PatternId]>),
    /// The alternatives bind the very same variables.
    Or(Box<[PatternId]>),
}

/// Patterns to examine for missing and redundant cases. Each that the user wrote is listed once,
/// however often its functor is applied.
#[derive(Debug)]
pub(crate) struct MatchCheck {
    pub subject: Subject,
    pub nonexhaustive: Report,
    pub redundant: Report,
    /// Whether to say nothing when all that is missing is exception constructors.
    pub ignore_missing_exceptions: bool,
    /// Only if the missing rules are to be offered.
    pub ending: Option<Box<Ending>>,
}

/// What it takes to write more rules after the last of a match.
#[derive(Debug)]
pub(crate) struct Ending {
    /// The body of the last rule.
    pub body: Span,
    /// Whether that body would take them for its own, unless it is put in parentheses.
    pub is_open: bool,
    /// If the rules are clauses: the function's name, and whether it is infix.
    pub function: Option<(Name, bool)>,
    /// The constructors of the match's datatypes that need no path here, and whether each is infix.
    pub in_scope: hashbrown::HashMap<Constructor, bool>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject {
    /// `fn`, `case` or `fun`.
    Match(MatchId),
    Handler(MatchId),
    /// The pattern of a `val`.
    Binding(PatternId),
}

impl Tree {
    /// The structure that a declaration lies in, and its name if it is a `val` of one variable.
    pub(crate) fn owners(&self, declaration: &Declaration) -> (Option<Name>, Option<Name>) {
        match *declaration {
            Declaration::Val { pattern, structure, .. } => match self.patterns[pattern].kind {
                PatternKind::Variable(variable) => (structure, Some(self.variables[variable].name)),
                _ => (structure, None),
            },
            Declaration::Functions { structure, .. } | Declaration::Exception(_, structure) => {
                (structure, None)
            }
        }
    }

    /// Whether running a declaration may do more than bind its variables.
    pub(crate) fn has_effect(&self, declaration: &Declaration) -> bool {
        let &Declaration::Val { pattern, expression, .. } = declaration else { return false };
        let mut can_fail = false;
        self.walk_pattern(pattern, &mut |kind| {
            use PatternKind::{Layered, Record, Variable, Wildcard};
            can_fail |= !matches!(kind, Variable(_) | Layered(..) | Wildcard | Record(_));
        });
        can_fail || !self.is_pure(expression)
    }

    /// Whether evaluating `expression` does nothing but build a value.
    pub(crate) fn is_pure(&self, expression: ExpressionId) -> bool {
        match &self.expressions[expression].kind {
            ExpressionKind::Literal(_)
            | ExpressionKind::Value(..)
            | ExpressionKind::Selector(_)
            | ExpressionKind::Fn(_)
            | ExpressionKind::Primitive(_)
            | ExpressionKind::Import { .. }
            | ExpressionKind::Foreign(Foreign::Address(_)) => true,
            ExpressionKind::Record(fields) => fields.iter().all(|field| self.is_pure(field.1)),
            ExpressionKind::Tuple(parts)
            | ExpressionKind::List(parts)
            | ExpressionKind::Vector(parts) => parts.iter().all(|&part| self.is_pure(part)),
            &ExpressionKind::Apply(function, argument) => {
                let builds = matches!(
                    self.expressions[function].kind,
                    ExpressionKind::Value(
                        Value::Constructor(_) | Value::Exception(_) | Value::Ref,
                        _
                    )
                );
                builds && self.is_pure(argument)
            }
            _ => false,
        }
    }

    /// Visits a pattern, and then each pattern inside it.
    pub(crate) fn walk_pattern(&self, pattern: PatternId, visit: &mut impl FnMut(&PatternKind)) {
        let kind = &self.patterns[pattern].kind;
        visit(kind);
        kind.parts().for_each(|part| self.walk_pattern(part, visit));
    }
}

impl PatternKind {
    /// The patterns directly inside this one.
    pub(crate) fn parts(&self) -> impl Iterator<Item = PatternId> {
        let (parts, fields): (&[_], &[_]) = match self {
            Self::Wildcard | Self::Variable(_) | Self::Literal(_) => (&[], &[]),
            Self::Layered(_, inner) | Self::Ref(inner) => (std::slice::from_ref(inner), &[]),
            Self::Constructor(_, argument) | Self::Exception(_, argument) => {
                (argument.as_slice(), &[])
            }
            Self::Record(fields) => (&[], fields),
            Self::List(parts) | Self::Vector(parts) | Self::Or(parts) => (parts, &[]),
        };
        parts.iter().copied().chain(fields.iter().map(|field| field.1))
    }
}
