//! The types of generated phrases, and the choice of a random one.

use std::fmt;
use std::sync::Arc;

use super::Writer;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Type {
    pub head: Head,
    pub parts: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Head {
    Bool,
    Char,
    String,
    Exn,
    /// An `int` from 0 to 5, which can bound a loop.
    Count,
    Number(Number),
    Tuple,
    /// Its labels are the first of [`LABELS`].
    Record,
    Function,
    List,
    Option,
    Ref,
    Array,
    Vector,
    Stream,
    Label,
    /// A datatype, an abstract type or a type variable.
    Named(Arc<Named>),
}

/// Not in alphabetical order, so that fields are evaluated in one order and stored in another.
pub(super) const LABELS: [&str; 4] = ["size", "key", "rest", "item"];

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Named {
    pub name: String,
    pub class: Class,
    /// A function that hashes a value, after taking one for each part.
    pub hash: String,
    /// An expression of this type, unless it is a datatype.
    pub witness: Option<String>,
}

/// What is known of a named type, and so what a type variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Any,
    Equality,
    Integer,
    FixedInteger,
    Word,
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Number {
    pub structure: &'static str,
    pub kind: Kind,
}

/// With the width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Int(u32),
    IntInf,
    Word(u32),
    Real(u32),
}

impl Number {
    pub const INT: Self = Self { structure: "Int", kind: Kind::Int(64) };

    pub const ALL: &[Self] = &[
        Self::INT,
        Self { structure: "Int5", kind: Kind::Int(5) },
        Self { structure: "Int8", kind: Kind::Int(8) },
        Self { structure: "Int16", kind: Kind::Int(16) },
        Self { structure: "Int31", kind: Kind::Int(31) },
        Self { structure: "Int32", kind: Kind::Int(32) },
        Self { structure: "Int64", kind: Kind::Int(64) },
        Self { structure: "IntInf", kind: Kind::IntInf },
        Self { structure: "Word", kind: Kind::Word(64) },
        Self { structure: "Word5", kind: Kind::Word(5) },
        Self { structure: "Word8", kind: Kind::Word(8) },
        Self { structure: "Word16", kind: Kind::Word(16) },
        Self { structure: "Word31", kind: Kind::Word(31) },
        Self { structure: "Word32", kind: Kind::Word(32) },
        Self { structure: "Word64", kind: Kind::Word(64) },
        Self { structure: "Real", kind: Kind::Real(64) },
        Self { structure: "Real32", kind: Kind::Real(32) },
    ];
}

impl Class {
    pub fn admits(self, ty: &Type) -> bool {
        let kind = if let Head::Number(number) = ty.head { Some(number.kind) } else { None };
        match self {
            Self::Any => true,
            Self::Equality => ty.admits_equality(),
            Self::Integer => matches!(kind, Some(Kind::Int(_) | Kind::IntInf)),
            Self::FixedInteger => matches!(kind, Some(Kind::Int(_))),
            Self::Word => matches!(kind, Some(Kind::Word(_))),
            Self::Real => matches!(kind, Some(Kind::Real(_))),
        }
    }
}

/// Type variables, each with the type that it stands for.
pub(super) type Substitution = Vec<(Type, Type)>;

impl Type {
    pub const UNIT: Self = Self::plain(Head::Tuple);
    pub const BOOL: Self = Self::plain(Head::Bool);
    pub const EXN: Self = Self::plain(Head::Exn);
    pub const COUNT: Self = Self::plain(Head::Count);
    pub const INT: Self = Self::plain(Head::Number(Number::INT));

    pub const fn plain(head: Head) -> Self {
        Self { head, parts: Vec::new() }
    }

    pub fn new(head: Head, parts: impl Into<Vec<Self>>) -> Self {
        Self { head, parts: parts.into() }
    }

    pub fn function(parameter: Self, result: Self) -> Self {
        Self::new(Head::Function, [parameter, result])
    }

    pub fn named(named: Named) -> Self {
        Self::plain(Head::Named(Arc::new(named)))
    }

    /// A type variable, whose values cannot be told apart.
    pub fn variable(name: String, class: Class, witness: Option<String>) -> Self {
        Self::named(Named { name, class, hash: "hashNothing".into(), witness })
    }

    pub fn class(&self) -> Class {
        if let Head::Named(named) = &self.head { named.class } else { Class::Any }
    }

    pub fn admits_equality(&self) -> bool {
        let itself = match &self.head {
            Head::Ref | Head::Array => return true,
            Head::Exn | Head::Function | Head::Stream | Head::Label => false,
            Head::Number(number) => !matches!(number.kind, Kind::Real(_)),
            Head::Named(named) => named.class == Class::Equality,
            _ => true,
        };
        itself && self.parts.iter().all(Self::admits_equality)
    }

    pub fn size(&self) -> usize {
        1 + self.parts.iter().map(Self::size).sum::<usize>()
    }

    pub fn substitute(&self, substitution: &[(Self, Self)]) -> Self {
        match substitution.iter().find(|(variable, _)| variable == self) {
            Some((_, ty)) => ty.clone(),
            None => {
                let parts = self.parts.iter().map(|part| part.substitute(substitution));
                Self { head: self.head.clone(), parts: parts.collect() }
            }
        }
    }

    /// Extends `known`, for some of the `variables`, so that it turns this type into `target`.
    pub fn matching(
        &self,
        target: &Self,
        variables: &[Self],
        known: &[(Self, Self)],
    ) -> Option<Substitution> {
        if self.head != target.head && !variables.contains(self) {
            return None;
        }
        let mut substitution = known.to_vec();
        self.matches(target, variables, &mut substitution).then_some(substitution)
    }

    fn matches(&self, target: &Self, variables: &[Self], known: &mut Substitution) -> bool {
        if let Some((_, ty)) = known.iter().find(|(variable, _)| variable == self) {
            ty == target
        } else if variables.contains(self) {
            known.push((self.clone(), target.clone()));
            self.class().admits(target)
        } else {
            self.head == target.head
                && self.parts.len() == target.parts.len()
                && self.parts.iter().zip(&target.parts).all(|(a, b)| a.matches(b, variables, known))
        }
    }
}

/// The phrases as a tuple, or with `Head::Record` as a record whose labels `sign` follows.
pub(super) fn fields(head: &Head, sign: &str, phrases: impl IntoIterator<Item = String>) -> String {
    if *head == Head::Record {
        let fields = LABELS.iter().zip(phrases).map(|(label, it)| format!("{label} {sign} {it}"));
        format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
    } else {
        format!("({})", phrases.into_iter().collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = || self.parts.iter().map(Self::to_string);
        let name = match &self.head {
            Head::Tuple if self.parts.is_empty() => "unit",
            Head::Tuple => {
                return write!(formatter, "({})", parts().collect::<Vec<_>>().join(" * "));
            }
            Head::Record => return formatter.write_str(&fields(&self.head, ":", parts())),
            Head::Function => return write!(formatter, "({} -> {})", self.parts[0], self.parts[1]),
            Head::Number(Number { structure, kind }) => {
                let name = match kind {
                    Kind::Int(_) | Kind::IntInf => "int",
                    Kind::Word(_) => "word",
                    Kind::Real(_) => "real",
                };
                return write!(formatter, "{structure}.{name}");
            }
            Head::Bool => "bool",
            Head::Char => "char",
            Head::String => "string",
            Head::Exn => "exn",
            Head::Count => "int",
            Head::List => "list",
            Head::Option => "option",
            Head::Ref => "ref",
            Head::Array => "array",
            Head::Vector => "vector",
            Head::Stream => "stream",
            Head::Label => "label",
            Head::Named(named) => &named.name,
        };
        self.parts.iter().try_for_each(|part| write!(formatter, "{part} "))?;
        formatter.write_str(name)
    }
}

/// Instances of types that are already in scope could otherwise grow without bound.
const LARGEST_REUSED: usize = 6;

impl Writer {
    pub(super) fn any_type(&mut self) -> Type {
        self.type_within(2)
    }

    pub(super) fn type_in(&mut self, class: Class) -> Type {
        if matches!(class, Class::Any | Class::Equality) {
            let mut types = std::iter::repeat_with(|| self.any_type());
            return types.find(|ty| class.admits(ty)).expect("the search does not end otherwise");
        }
        let members = |numbers: &[Number]| -> Vec<_> {
            let types = numbers.iter().map(|&number| Type::plain(Head::Number(number)));
            types.filter(|ty| class.admits(ty)).collect()
        };
        let own = members(&self.numbers);
        if own.is_empty() { self.choose(&members(Number::ALL)) } else { self.choose(&own) }
    }

    pub(super) fn type_within(&mut self, depth: usize) -> Type {
        if self.one_in(4)
            && let Some(variable) = self.recent_variable()
            && variable.generics.is_empty()
            && variable.ty.size() <= LARGEST_REUSED
        {
            return variable.ty.clone();
        }
        if self.one_in(4)
            && let Some(named) = self.random.choice(&self.scope.types).cloned()
        {
            let parts = named.parts.iter().map(|_| self.type_within(depth.saturating_sub(1)));
            return Type { head: named.head, parts: parts.collect() };
        }
        if depth == 0 || self.random.usize(..5) < 3 {
            let number = Head::Number(self.numbers[self.random.usize(..self.numbers.len())]);
            let other = self.weighted(&[
                (4, Head::Bool),
                (2, Head::Char),
                (4, Head::String),
                (1, Head::Exn),
                (1, Head::Tuple),
            ]);
            return Type::plain(if self.one_in(4) { other } else { number });
        }
        let (head, least, most) = self.weighted(&[
            (6, (Head::Tuple, 2, 3)),
            (2, (Head::Record, 1, LABELS.len())),
            (3, (Head::Function, 2, 2)),
            (4, (Head::List, 1, 1)),
            (3, (Head::Option, 1, 1)),
            (3, (Head::Ref, 1, 1)),
            (2, (Head::Array, 1, 1)),
            (2, (Head::Vector, 1, 1)),
            (2, (Head::Stream, 1, 1)),
        ]);
        Type::new(head, self.several(least, most, |writer| writer.type_within(depth - 1)))
    }

    /// Chooses a type for each of the `variables` that has none yet.
    pub(super) fn complete(&mut self, variables: &[Type], substitution: &mut Substitution) {
        for variable in variables {
            if substitution.iter().all(|(known, _)| known != variable) {
                substitution.push((variable.clone(), self.type_in(variable.class())));
            }
        }
    }
}
