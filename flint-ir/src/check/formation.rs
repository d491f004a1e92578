//! Whether types are well formed under the binders that the checker has entered.
//!
//! Each answer is remembered for the type and the nest of binders, or for a closed type alone.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::equality::EqualityTable;
use crate::{Binder, Constraint, DatatypeId, Depth, Kind, Name, Type, TypeId, Types};

/// What is wrong with a type.
pub(super) enum Flaw {
    UnboundVariable,
    NoParameters,
    QuantifiedArgument,
    WrongArity(Name),
    InDeclaration(Name, Box<Flaw>),
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnboundVariable => write!(formatter, "a type variable is not in scope"),
            Self::NoParameters => write!(formatter, "a quantifier has no parameters"),
            Self::QuantifiedArgument => write!(formatter, "a type argument has a quantifier"),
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
    /// The types that are well formed, with whether each has a quantifier.
    formed: HashMap<(TypeId, Nest), bool>,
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
            formed: HashMap::new(),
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

    /// Checks a type, and the declaration of each datatype that it reaches.
    pub(super) fn check(&mut self, ty: TypeId) -> Result<(), Flaw> {
        self.form(ty)?;
        while let Some(datatype) = self.pending.pop() {
            let outside = (std::mem::take(&mut self.binders), std::mem::take(&mut self.nests));
            let outcome = self.declaration(datatype);
            (self.binders, self.nests) = outside;
            outcome.map_err(|flaw| Flaw::InDeclaration(self.types[datatype].name, flaw.into()))?;
        }
        Ok(())
    }

    /// Whether a type that has been checked here has a quantifier.
    pub(super) fn has_quantifier(&self, ty: TypeId) -> bool {
        self.formed[&self.key(ty)]
    }

    pub(super) fn kind(&self, ty: TypeId) -> Kind {
        self.types.kind(ty, &self.binders)
    }

    pub(super) fn admits_equality(&mut self, ty: TypeId) -> bool {
        let table = self.equality.take().unwrap_or_else(|| EqualityTable::new(&self.types));
        // A refusal ends the checking, so a type can be recorded before its parts are seen.
        let mut pending = vec![ty];
        let mut admits = true;
        while admits && let Some(ty) = pending.pop() {
            if self.with_equality.insert(self.key(ty)) {
                admits = match self.types[ty] {
                    Type::Variable(variable) => {
                        self.types.constraint(variable, &self.binders).equality
                    }
                    _ => table.compared_parts(&self.types, ty, &mut pending),
                };
            }
        }
        self.equality = Some(table);
        admits
    }

    fn declaration(&mut self, id: DatatypeId) -> Result<(), Flaw> {
        let binder = self.types.binder(&vec![Constraint::ANY; self.types[id].parameters.len()]);
        self.enter(binder);
        for constructor in self.types[id].constructors.clone() {
            for field in self.types.to_vec(constructor.fields) {
                self.form(field)?;
            }
        }
        Ok(())
    }

    /// Checks a type, and says whether it has a quantifier.
    fn form(&mut self, ty: TypeId) -> Result<bool, Flaw> {
        let key = self.key(ty);
        if let Some(&has_quantifier) = self.formed.get(&key) {
            return Ok(has_quantifier);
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
            Type::Forall { binder, .. } if self.types[binder].is_empty() => {
                return Err(Flaw::NoParameters);
            }
            Type::Forall { binder, .. } => self.enter(binder),
            _ => {}
        }
        let mut has_quantifier = false;
        for part in self.types.parts(ty) {
            has_quantifier |= self.form(part)?;
        }
        match node {
            Type::Forall { .. } => {
                self.leave();
                has_quantifier = true;
            }
            Type::Record(_) | Type::Function { .. } => {}
            _ if has_quantifier => return Err(Flaw::QuantifiedArgument),
            _ => {}
        }
        self.formed.insert(key, has_quantifier);
        Ok(has_quantifier)
    }

    fn nest(&self) -> Nest {
        self.nests.last().copied().unwrap_or(0)
    }

    fn key(&self, ty: TypeId) -> (TypeId, Nest) {
        (ty, if self.types.is_closed(ty) { 0 } else { self.nest() })
    }
}
