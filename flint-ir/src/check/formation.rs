//! Whether types are well formed under the binders that the checker has entered.
//!
//! Each answer is remembered for the type and the nest of binders, or for a closed type alone.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::equality::EqualityTable;
use crate::text::counted;
use crate::{Binder, Constraint, DatatypeId, Depth, Kind, Name, Type, TypeId, TypeList, Types};

/// What is wrong with a type.
pub(super) enum Flaw {
    UnboundVariable,
    NoParameters,
    NoArguments,
    /// Something of this kind stands where it takes another number of arguments than it is given.
    Misapplied(Kind, usize),
    HiddenUnboxed(Kind),
    Unreduced,
    WrongArity(Name),
    InDeclaration(Name, Box<Flaw>),
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnboundVariable => write!(formatter, "a type variable is not in scope"),
            Self::NoParameters => write!(formatter, "a binder has no parameters"),
            Self::NoArguments => write!(formatter, "an application has no arguments"),
            Self::Misapplied(kind, given) => {
                let given = counted(*given, "argument");
                write!(formatter, "something of kind `{kind}` is given {given}")
            }
            Self::HiddenUnboxed(kind) => {
                let boxed = kind.boxed();
                write!(formatter, "a hidden type has the kind `{kind}`, and not `{boxed}`")
            }
            Self::Unreduced => write!(formatter, "a type function makes too deep a type"),
            Self::WrongArity(name) => {
                write!(formatter, "`{name}` has the wrong number of arguments")
            }
            Self::InDeclaration(name, flaw) => {
                write!(formatter, "the declaration of `{name}` is ill formed: {flaw}")
            }
        }
    }
}

/// A number for a sequence of binders. Zero is the empty one.
type Nest = u32;

pub(super) struct Formation {
    /// The checker's own copy, since shifting makes new types.
    pub(super) types: Types,
    binders: Vec<Binder>,
    nests: Vec<Nest>,
    nest_numbers: HashMap<(Nest, Binder), Nest>,
    /// The types that are well formed.
    formed: HashSet<(TypeId, Nest)>,
    met: HashSet<DatatypeId>,
    /// Datatypes that were met, whose declarations are still to be checked.
    pending: Vec<DatatypeId>,
    equality: Option<EqualityTable>,
    with_equality: HashSet<(TypeId, Nest)>,
}

impl Formation {
    pub(super) fn new(types: Types) -> Self {
        Self {
            types,
            binders: Vec::new(),
            nests: Vec::new(),
            nest_numbers: HashMap::new(),
            formed: HashSet::new(),
            met: HashSet::new(),
            pending: Vec::new(),
            equality: None,
            with_equality: HashSet::new(),
        }
    }

    pub(super) fn depth(&self) -> Depth {
        Depth::new(self.binders.len())
    }

    pub(super) fn enter(&mut self, binder: Binder) {
        let (outer, fresh) = (self.nest(), self.nest_numbers.len() as Nest + 1);
        self.nests.push(*self.nest_numbers.entry((outer, binder)).or_insert(fresh));
        self.binders.push(binder);
    }

    pub(super) fn leave(&mut self) {
        self.nests.pop();
        self.binders.pop();
    }

    /// Checks the type of a value.
    pub(super) fn check(&mut self, ty: TypeId) -> Result<(), Flaw> {
        self.check_argument(ty)?;
        self.takes(ty, 0)
    }

    /// Checks a type or a constructor, and the declaration of each datatype that it reaches.
    pub(super) fn check_argument(&mut self, ty: TypeId) -> Result<(), Flaw> {
        self.form(ty)?;
        while let Some(datatype) = self.pending.pop() {
            let outside = (std::mem::take(&mut self.binders), std::mem::take(&mut self.nests));
            let outcome = self.declaration(datatype);
            (self.binders, self.nests) = outside;
            outcome.map_err(|flaw| Flaw::InDeclaration(self.types[datatype].name, flaw.into()))?;
        }
        Ok(())
    }

    pub(super) fn kind(&self, ty: TypeId) -> Kind {
        self.types.kind(ty, &self.binders)
    }

    pub(super) fn admits_equality(&mut self, ty: TypeId) -> bool {
        let table = self.equality.take().unwrap_or_else(|| EqualityTable::new(&self.types));
        let admits = self.is_comparable(&table, ty);
        self.equality = Some(table);
        admits
    }

    fn is_comparable(&mut self, table: &EqualityTable, ty: TypeId) -> bool {
        // A refusal ends the checking, so a type can be recorded before its parts are seen.
        let mut pending = vec![ty];
        let mut admits = true;
        while admits && let Some(ty) = pending.pop() {
            if self.with_equality.insert(self.key(ty)) {
                admits = match self.types[ty] {
                    Type::Variable(variable) => {
                        self.types.constraint(variable, &self.binders).equality
                    }
                    Type::Lambda { arity, body } => {
                        self.enter_many(
                            arity as usize,
                            Constraint { equality: true, ..Constraint::ANY },
                        );
                        let admits = self.is_comparable(table, body);
                        self.leave();
                        admits
                    }
                    _ => table.compared_parts(&self.types, ty, &mut pending),
                };
            }
        }
        admits
    }

    fn declaration(&mut self, id: DatatypeId) -> Result<(), Flaw> {
        let constraints: Vec<_> = self.types[id].constraints().collect();
        let binder = self.types.binder(&constraints);
        self.enter(binder);
        for constructor in self.types[id].constructors.clone() {
            for field in self.types.to_vec(constructor.fields) {
                self.form(field)?;
                self.takes(field, 0)?;
            }
        }
        Ok(())
    }

    fn enter_many(&mut self, count: usize, constraint: Constraint) {
        let binder = self.types.binder(&vec![constraint; count]);
        self.enter(binder);
    }

    /// Checks that something well formed takes so many arguments.
    fn takes(&self, ty: TypeId, given: usize) -> Result<(), Flaw> {
        let kind = self.kind(ty);
        if kind.arity() == given { Ok(()) } else { Err(Flaw::Misapplied(kind, given)) }
    }

    fn form(&mut self, ty: TypeId) -> Result<(), Flaw> {
        let key = self.key(ty);
        if self.formed.contains(&key) {
            return Ok(());
        }
        let node = self.types[ty];
        match node {
            Type::Variable(variable) => {
                let binder = self.binders.iter().rev().nth(variable.binder as usize);
                let count = binder.map_or(0, |&binder| self.types[binder].len());
                if variable.position as usize >= count {
                    return Err(Flaw::UnboundVariable);
                }
            }
            Type::Data(datatype, arguments) => {
                if self.types[arguments].len() != self.types[datatype].parameters.len() {
                    return Err(Flaw::WrongArity(self.types[datatype].name));
                }
                self.pending.extend(self.met.insert(datatype).then_some(datatype));
            }
            Type::Forall { binder, .. } => self.enter(binder),
            Type::Exists { binder, .. } => {
                if let Some(unboxed) = self.types[binder].iter().find(|it| !it.kind.is_boxed()) {
                    return Err(Flaw::HiddenUnboxed(unboxed.kind));
                }
                self.enter(binder);
            }
            Type::Lambda { arity, .. } => self.enter_many(arity as usize, Constraint::ANY),
            _ => {}
        }
        if node.binds() && self.binders.last().is_some_and(|&own| self.types[own].is_empty()) {
            return Err(Flaw::NoParameters);
        }
        let parts = self.types.parts(ty);
        for (position, &part) in parts.iter().enumerate() {
            let arity = match node {
                Type::Apply(..) if position == 0 => parts.len() - 1,
                Type::Data(datatype, _) => self.types[datatype].arity(position),
                _ => 0,
            };
            self.form(part)?;
            self.takes(part, arity)?;
        }
        match node {
            Type::Apply(_, TypeList::EMPTY) => return Err(Flaw::NoArguments),
            Type::Apply(head, _) if self.types[head].binds() => return Err(Flaw::Unreduced),
            _ if node.binds() => self.leave(),
            _ => {}
        }
        self.formed.insert(key);
        Ok(())
    }

    fn nest(&self) -> Nest {
        self.nests.last().copied().unwrap_or(0)
    }

    fn key(&self, ty: TypeId) -> (TypeId, Nest) {
        (ty, if self.types.is_closed(ty) { 0 } else { self.nest() })
    }
}
