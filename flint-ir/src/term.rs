//! Terms: System F, with higher kinds and existentials, in A-normal form.
//!
//! A [`Body`] is a flat list of bindings and one tail, so a long program is a long list and not a
//! deep tree. Every operand is an [`Atom`]. Any term can be bound, and the control terms can also
//! be a tail. Each variable is bound once in the whole program.

use std::hash::{Hash, Hasher};

use la_arena::Idx;
use smallvec::SmallVec;

use crate::{
    Attributes, Constant, Constraint, Depth, Effects, Name, Primitive, Span, TypeId, TypeList,
    Types,
};

/// A variable of a [`Program`](crate::Program).
pub type Variable = Idx<Declaration>;
/// A body of a [`Program`](crate::Program). One term or function owns it.
pub type BodyId = Idx<Body>;
/// A function of a [`Program`](crate::Program). One binding owns it.
pub type FunctionId = Idx<Function>;

/// A few variables.
pub type Variables = SmallVec<[Variable; 4]>;
/// A few operands.
pub type Atoms = SmallVec<[Atom; 2]>;

/// What a program records about a variable.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// The name in the source. Many variables may have the same one.
    pub name: Name,
    /// The name with its owners, if it has any. See [`qualified_name`](Self::qualified_name).
    pub qualified: Option<Name>,
    /// What the source says about it. Every copy has the same.
    pub attributes: Attributes,
    /// The site that gives the variable its value.
    pub span: Span,
    /// The type, as it is written at `depth`.
    pub ty: TypeId,
    /// The depth of the place where the variable is bound.
    pub depth: Depth,
}

impl Declaration {
    /// The name of a function or a top-level value, after the structures and the functions that it
    /// was first bound in: `List.map`, or `List.map.loop`. Every copy has the same one.
    pub fn qualified_name(&self) -> Name {
        self.qualified.unwrap_or(self.name)
    }
}

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// A variable that is in scope.
    Variable(Variable),
    /// A constant.
    Constant(Constant),
}

impl Atom {
    /// The empty record.
    pub const UNIT: Self = Self::Constant(Constant::UNIT);

    /// The variable, if this is one.
    #[inline]
    pub fn variable(self) -> Option<Variable> {
        match self {
            Self::Variable(variable) => Some(variable),
            Self::Constant(_) => None,
        }
    }

    /// The constant, if this is one.
    pub fn constant(self) -> Option<Constant> {
        match self {
            Self::Variable(_) => None,
            Self::Constant(constant) => Some(constant),
        }
    }
}

impl From<Variable> for Atom {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

impl From<Constant> for Atom {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

/// Bindings that run in order, each in scope for the rest, and a tail that gives the results.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The bindings.
    pub bindings: Vec<Binding>,
    /// A term for which [`Term::can_be_tail`] holds.
    pub tail: Term,
}

impl Body {
    /// The terms of the bindings, and then the tail.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.bindings.iter().map(|binding| &binding.term).chain([&self.tail])
    }
}

/// Names for the results of a term.
#[derive(Clone, Debug)]
pub struct Binding {
    /// One variable for each result.
    pub variables: Variables,
    /// The term.
    pub term: Term,
}

/// A computation that gives any number of results.
#[derive(Clone, Debug, Default)]
pub enum Term {
    /// Gives these values. When bound, it is a copy.
    Return(Atoms),
    /// Calls a function.
    Call {
        /// The function.
        function: Atom,
        /// One for each of its parameters.
        arguments: Atoms,
        /// The call in the source.
        span: Span,
    },
    /// Chooses a body by a constructor, an integer or an exception's tag.
    Switch {
        /// The value to inspect.
        scrutinee: Atom,
        /// The arms. Constructors and integers are distinct; tags are tried in order.
        arms: Vec<Arm>,
        /// What runs if no arm matches. Only a switch with an arm for every constructor has none.
        default: Option<BodyId>,
    },
    /// Chooses a body by a primitive test.
    Branch {
        /// An operation whose primitive [is a test](Primitive::is_test).
        test: Operation,
        /// What runs if the test holds.
        then: BodyId,
        /// What runs if it does not.
        otherwise: BodyId,
    },
    /// Runs `body`, and `handler` in its place if it raises. A call in the tail of `body` is not a
    /// tail call.
    Handle {
        /// The guarded code.
        body: BodyId,
        /// The exception, in scope in `handler`.
        exception: Variable,
        /// What runs if `body` raises.
        handler: BodyId,
    },
    /// Raises an exception. Its results have whatever types are wanted.
    Raise {
        /// The exception.
        exception: Atom,
        /// The `raise` in the source.
        span: Span,
    },
    /// Promises that control never gets here. Its results have whatever types are wanted.
    #[default]
    Unreachable,
    /// Builds a record.
    Record(Atoms),
    /// Takes a field of a record.
    Select {
        /// The record.
        record: Atom,
        /// The field's position, from zero.
        field: u32,
    },
    /// Builds a value of a datatype.
    Construct {
        /// The datatype, at its arguments.
        ty: TypeId,
        /// The constructor's position in the declaration.
        constructor: u32,
        /// One for each field.
        fields: Atoms,
    },
    /// Applies a primitive.
    Primitive(Operation),
    /// Defines functions, one for each variable of the binding. Those variables are in scope in
    /// all the functions' bodies.
    Functions(SmallVec<[FunctionId; 4]>),
    /// Abstracts a body over types, giving one value of a quantified type. The body may define
    /// functions, build and inspect immutable data and apply abstractions. It never calls, raises
    /// or touches state, so it does not matter when or how often it runs.
    Abstraction {
        /// The type parameters; at least one.
        parameters: Vec<TypeParameter>,
        /// The body, which lies one binder deeper.
        body: BodyId,
    },
    /// Applies an abstraction to types, giving the results of its body.
    Instantiate {
        /// The abstraction.
        abstraction: Atom,
        /// One for each of its parameters.
        types: TypeList,
    },
    /// Hides some parts of a value's type, giving a package.
    Pack {
        /// The package's type, which is [existential](crate::Type::Exists).
        ty: TypeId,
        /// What each of its hidden types stands for.
        witnesses: TypeList,
        /// The value.
        contents: Atom,
    },
    /// Opens a package, and gives the results of `body`, whose types cannot mention the hidden ones.
    Unpack {
        /// The package.
        package: Atom,
        /// The hidden types, as `body` knows them.
        parameters: Vec<TypeParameter>,
        /// The value in the package. It is in scope in `body`, and is bound at its depth.
        contents: Variable,
        /// The body, which lies one binder deeper.
        body: BodyId,
    },
}

/// A primitive with its type arguments and operands. Two are equal whatever their sites.
#[derive(Clone, Debug, Eq)]
pub struct Operation {
    /// The primitive.
    pub primitive: Primitive,
    /// One for each class in its signature.
    pub types: TypeList,
    /// The operands.
    pub operands: Atoms,
    /// The operation in the source.
    pub span: Span,
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        (self.primitive, self.types, &self.operands)
            == (other.primitive, other.types, &other.operands)
    }
}

impl Hash for Operation {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.primitive, self.types, &self.operands).hash(state);
    }
}

/// One case of a switch.
#[derive(Clone, Debug)]
pub struct Arm {
    /// What it matches.
    pub pattern: Pattern,
    /// The constructor's fields, or the exception's one payload. They are in scope in `body`.
    pub fields: Variables,
    /// What runs if it matches.
    pub body: BodyId,
}

/// What an arm matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// The constructor at this position in its declaration.
    Constructor(u32),
    /// An integer of a fixed width.
    Int(Constant),
    /// An exception with this tag.
    Exception(Atom),
}

/// A parameter of an abstraction, or a type that a package hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeParameter {
    /// The name in the source, without quotes.
    pub name: Name,
    /// What it asks of its arguments.
    pub constraint: Constraint,
}

/// A function. Its name and its type are those of the variable that is bound to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// The parameters.
    pub parameters: Variables,
    /// The body.
    pub body: BodyId,
    /// Whether calls of it should be inlined.
    pub inlining: Inlining,
    /// Whether the build is to fail if it can allocate once it has been optimised. It is checked as
    /// one whole, so such a function is [never](Inlining::Never) inlined.
    pub forbids_allocation: bool,
}

/// A function's say in its own inlining.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inlining {
    /// The optimiser decides.
    #[default]
    Automatic,
    /// Inline it whatever its size, unless it is recursive.
    Always,
    /// Never inline it, even if it is called once.
    Never,
}

/// Calls `$visit` on each operand of `$term`, by whichever kind of reference `$term` is.
macro_rules! visit_operands {
    ($term:expr, $visit:expr) => {
        match $term {
            Term::Return(atoms)
            | Term::Record(atoms)
            | Term::Construct { fields: atoms, .. }
            | Term::Primitive(Operation { operands: atoms, .. })
            | Term::Branch { test: Operation { operands: atoms, .. }, .. } => {
                atoms.into_iter().for_each($visit);
            }
            Term::Call { function, arguments, .. } => {
                std::iter::once(function).chain(arguments).for_each($visit);
            }
            Term::Switch { scrutinee, arms, .. } => {
                let tags = arms.into_iter().filter_map(|arm| match arm {
                    Arm { pattern: Pattern::Exception(tag), .. } => Some(tag),
                    _ => None,
                });
                std::iter::once(scrutinee).chain(tags).for_each($visit);
            }
            Term::Raise { exception: atom, .. }
            | Term::Select { record: atom, .. }
            | Term::Pack { contents: atom, .. }
            | Term::Unpack { package: atom, .. }
            | Term::Instantiate { abstraction: atom, .. } => std::iter::once(atom).for_each($visit),
            Term::Handle { .. }
            | Term::Unreachable
            | Term::Functions(_)
            | Term::Abstraction { .. } => {}
        }
    };
}

/// The site that `$term` holds, by whichever kind of reference `$term` is.
macro_rules! own_span {
    ($term:expr) => {
        match $term {
            Term::Call { span, .. }
            | Term::Raise { span, .. }
            | Term::Primitive(Operation { span, .. })
            | Term::Branch { test: Operation { span, .. }, .. } => Some(span),
            Term::Return(_)
            | Term::Switch { .. }
            | Term::Handle { .. }
            | Term::Unreachable
            | Term::Record(_)
            | Term::Select { .. }
            | Term::Construct { .. }
            | Term::Functions(_)
            | Term::Abstraction { .. }
            | Term::Instantiate { .. }
            | Term::Pack { .. }
            | Term::Unpack { .. } => None,
        }
    };
}

impl Term {
    /// The site of a call, a raise or a primitive. Any other term has that of its
    /// [binding](crate::Program::site_of) or [tail](crate::Program::tail_site).
    #[inline]
    pub fn span(&self) -> Span {
        own_span!(self).copied().unwrap_or(Span::NONE)
    }

    /// The same, to change it.
    #[inline]
    pub fn span_mut(&mut self) -> Option<&mut Span> {
        own_span!(self)
    }

    /// The term that gives one value.
    pub fn value(atom: impl Into<Atom>) -> Self {
        Self::Return(Atoms::from_slice(&[atom.into()]))
    }

    /// The term that gives these variables' values.
    pub fn values(variables: &[Variable]) -> Self {
        Self::Return(variables.iter().copied().map(Atom::from).collect())
    }

    /// Whether the term can end a body.
    #[inline]
    pub fn can_be_tail(&self) -> bool {
        match self {
            Self::Return(_)
            | Self::Call { .. }
            | Self::Switch { .. }
            | Self::Branch { .. }
            | Self::Handle { .. }
            | Self::Raise { .. }
            | Self::Unreachable
            | Self::Unpack { .. } => true,
            Self::Record(_)
            | Self::Select { .. }
            | Self::Construct { .. }
            | Self::Primitive(_)
            | Self::Functions(_)
            | Self::Abstraction { .. }
            | Self::Instantiate { .. }
            | Self::Pack { .. } => false,
        }
    }

    /// The operand that the term applies or takes apart.
    pub fn head(&self) -> Option<Atom> {
        match *self {
            Self::Call { function: head, .. }
            | Self::Switch { scrutinee: head, .. }
            | Self::Select { record: head, .. }
            | Self::Instantiate { abstraction: head, .. }
            | Self::Unpack { package: head, .. } => Some(head),
            _ => None,
        }
    }

    /// The types that the term binds for its body. If there are any, that lies one binder deeper.
    pub fn type_parameters(&self) -> &[TypeParameter] {
        match self {
            Self::Abstraction { parameters, .. } | Self::Unpack { parameters, .. } => parameters,
            _ => &[],
        }
    }

    /// What the term itself may do, leaving aside the bodies inside it.
    #[inline]
    pub fn own_effects(&self) -> Effects {
        match self {
            Self::Call { .. } => Effects::all(),
            Self::Raise { .. } => Effects::RAISES,
            Self::Unreachable => Effects::GUARDED,
            Self::Primitive(operation) => operation.primitive.effects(),
            Self::Return(_)
            | Self::Switch { .. }
            | Self::Branch { .. }
            | Self::Handle { .. }
            | Self::Record(_)
            | Self::Select { .. }
            | Self::Construct { .. }
            | Self::Functions(_)
            | Self::Abstraction { .. }
            | Self::Instantiate { .. }
            | Self::Pack { .. }
            | Self::Unpack { .. } => Effects::empty(),
        }
    }

    /// Visits the term's own operands, leaving aside the bodies inside it.
    #[inline(always)]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Atom)) {
        visit_operands!(self, |atom| visit(*atom));
    }

    /// Lets `visit` change the term's own operands.
    #[inline(always)]
    pub fn for_each_operand_mut(&mut self, visit: impl FnMut(&mut Atom)) {
        visit_operands!(self, visit);
    }

    /// Changes the types that the term itself mentions, leaving aside those of variables.
    pub fn map_types(
        &mut self,
        types: &mut Types,
        mut map: impl FnMut(&mut Types, TypeId) -> TypeId,
    ) {
        match self {
            Self::Construct { ty, .. } => *ty = map(types, *ty),
            Self::Primitive(Operation { types: list, .. })
            | Self::Branch { test: Operation { types: list, .. }, .. }
            | Self::Instantiate { types: list, .. } => *list = types.map_list(*list, map),
            Self::Pack { ty, witnesses, .. } => {
                *ty = map(types, *ty);
                *witnesses = types.map_list(*witnesses, map);
            }
            Self::Return(_)
            | Self::Call { .. }
            | Self::Switch { .. }
            | Self::Handle { .. }
            | Self::Raise { .. }
            | Self::Unreachable
            | Self::Record(_)
            | Self::Select { .. }
            | Self::Functions(_)
            | Self::Abstraction { .. }
            | Self::Unpack { .. } => {}
        }
    }
}
