//! What identifiers are bound to, and the environments of structures (Definition, section 4.2).
//!
//! Signatures are instantiated, and functors applied, by replacing type names throughout an
//! environment. Real programs do that to environments of thousands of values, hundreds of times. So
//! a [`Structure`] never rewrites its components. It shares a [`Table`] of them, and says only what
//! each type name that the table mentions has become. A component is realised when it is looked up.
//!
//! This also makes most signature matching free: a structure that has the signature's own table,
//! with the same images, matches it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use flint_ir::{Name, Span};
use hashbrown::HashMap;

use super::components::Components;
use super::footprint::Footprint;
use crate::typed::Value;
use crate::types::{Scheme, TypeFunction, TypeList, TypeName, Types};

/// The classes of identifier. The same name can be bound once in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Value,
    Type,
    Structure,
    Signature,
    Functor,
    Basis,
    Fixity,
}

impl Namespace {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::Type => "type",
            Self::Structure => "structure",
            Self::Signature => "signature",
            Self::Functor => "functor",
            Self::Basis => "basis",
            Self::Fixity => "fixity",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ValueEntry {
    pub scheme: Scheme,
    pub status: Status,
    pub identity: Identity,
    /// The declaration or specification.
    pub span: Span,
}

/// Definition, section 4.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Variable,
    Constructor,
    Exception,
}

/// What a value is at run time, whatever a signature has made of its type and status.
#[derive(Clone, Copy, Debug)]
pub(super) struct Identity {
    pub value: Value,
    /// `None` if the value's type arguments are just those of the entry's scheme.
    pub instance: Option<Instance>,
}

impl From<Value> for Identity {
    fn from(value: Value) -> Self {
        Self { value, instance: None }
    }
}

/// How to get a value's own type arguments from those of a signature's less general scheme.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instance {
    /// These stand for the scheme's arguments.
    pub parameters: TypeList,
    pub arguments: TypeList,
}

/// The Definition's type structure.
#[derive(Clone, Debug)]
pub(super) struct TypeEntry {
    pub function: TypeFunction,
    /// Only a datatype has them.
    pub constructors: Option<Rc<[ConstructorEntry]>>,
    /// Whether this is the specification that made the type name, and not a mention of it.
    pub is_origin: bool,
    pub span: Span,
}

impl TypeEntry {
    pub(super) fn abbreviation(function: TypeFunction, span: Span) -> Self {
        Self { function, constructors: None, is_origin: false, span }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ConstructorEntry {
    pub name: Name,
    pub scheme: Scheme,
    pub value: Value,
    pub span: Span,
}

impl ConstructorEntry {
    pub(super) fn as_value(&self) -> ValueEntry {
        let identity = self.value.into();
        ValueEntry { scheme: self.scheme, status: Status::Constructor, identity, span: self.span }
    }
}

#[derive(Clone, Debug)]
pub(super) struct StructureEntry {
    pub structure: Structure,
    pub span: Span,
}

/// The components of a structure, in the order of their declarations, except that those of a large
/// structure that it opens come first.
#[derive(Debug, Default)]
pub(super) struct Table {
    pub values: Rc<Components<ValueEntry>>,
    pub types: Rc<Components<TypeEntry>>,
    /// Each [`Structure`] has the substructures themselves.
    pub structures: Rc<Components<Span>>,
    /// Whether an error has hidden some components, so that a failed lookup is no news.
    pub is_incomplete: bool,
    mentions: OnceCell<Mentions>,
}

/// The type names in a table's values and types.
#[derive(Debug, Default)]
struct Mentions {
    names: Vec<TypeName>,
    positions: HashMap<TypeName, u32>,
}

impl Table {
    pub(super) fn position(&self, namespace: Namespace, name: Name) -> Option<usize> {
        match namespace {
            Namespace::Value => self.values.position(name),
            Namespace::Type => self.types.position(name),
            Namespace::Structure => self.structures.position(name),
            _ => None,
        }
    }

    pub(super) fn size(&self) -> usize {
        self.values.len() + self.types.len() + self.structures.len()
    }

    pub(super) fn names(&self, namespace: Namespace) -> Vec<Name> {
        match namespace {
            Namespace::Value => self.values.iter().map(|entry| entry.0).collect(),
            Namespace::Type => self.types.iter().map(|entry| entry.0).collect(),
            Namespace::Structure => self.structures.iter().map(|entry| entry.0).collect(),
            _ => Vec::new(),
        }
    }

    fn mentions(&self, types: &mut Types) -> &Mentions {
        self.mentions.get_or_init(|| {
            let mut mentions = Mentions::default();
            let mut mention = |name| {
                mentions.positions.entry(name).or_insert_with(|| {
                    mentions.names.push(name);
                    mentions.names.len() as u32 - 1
                });
            };
            let mut roots: Vec<_> =
                self.values.iter().map(|(_, value)| value.scheme.body).collect();
            for (_, entry) in self.types.iter() {
                match entry.function {
                    TypeFunction::Name(name) => mention(name),
                    TypeFunction::Lambda(scheme) => roots.push(scheme.body),
                    TypeFunction::Error => {}
                }
                let constructors = entry.constructors.as_deref().unwrap_or_default();
                roots.extend(constructors.iter().map(|constructor| constructor.scheme.body));
            }
            types.for_each_name(&roots, mention);
            mentions
        })
    }
}

/// Collects the components of a structure. A later one replaces an earlier one of the same name.
#[derive(Default)]
pub(super) struct StructureBuilder {
    values: Components<ValueEntry>,
    types: Components<TypeEntry>,
    structures: Components<Span>,
    substructures: Vec<Structure>,
    pub is_incomplete: bool,
}

impl StructureBuilder {
    /// Starts with the components of a [plain](Structure::is_plain) structure, and shares them.
    pub(super) fn extending(structure: &Structure) -> Self {
        let table = structure.table();
        Self {
            values: Components::extending(&table.values),
            types: Components::extending(&table.types),
            structures: Components::extending(&table.structures),
            substructures: structure.0.substructures.to_vec(),
            is_incomplete: table.is_incomplete,
        }
    }

    pub(super) fn add_value(&mut self, name: Name, entry: ValueEntry) {
        self.values.insert(name, entry);
    }

    pub(super) fn add_type(&mut self, name: Name, entry: TypeEntry) {
        self.types.insert(name, entry);
    }

    pub(super) fn add_structure(&mut self, name: Name, entry: StructureEntry) {
        match self.substructures.get_mut(self.structures.insert(name, entry.span)) {
            Some(slot) => *slot = entry.structure,
            None => self.substructures.push(entry.structure),
        }
    }

    pub(super) fn finish(self) -> Structure {
        let table = Table {
            values: self.values.finish(),
            types: self.types.finish(),
            structures: self.structures.finish(),
            is_incomplete: self.is_incomplete,
            mentions: OnceCell::new(),
        };
        Structure::new(Rc::new(table), None, None, self.substructures.into())
    }
}

/// The environment of a structure or a signature. Cloning it is cheap.
#[derive(Clone, Debug)]
pub(super) struct Structure(Rc<Contents>);

#[derive(Debug)]
struct Contents {
    table: Rc<Table>,
    /// What each type name that the table mentions stands for here. `None` if each for itself.
    images: Option<Rc<[TypeFunction]>>,
    /// What each of the table's values is. `None` if it is what the table says.
    identities: Option<Rc<[Identity]>>,
    substructures: Box<[Structure]>,
    /// The values that have been realised so far, by position.
    realized: RefCell<HashMap<usize, Scheme>>,
    _footprint: Footprint,
}

/// Tells structures apart, for as long as they live.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address(*const Contents);

impl Structure {
    /// Stands in for a structure that has an error.
    pub(super) fn error() -> Self {
        let table = Table { is_incomplete: true, ..Table::default() };
        Self::new(Rc::new(table), None, None, Box::new([]))
    }

    pub(super) fn table(&self) -> &Table {
        &self.0.table
    }

    pub(super) fn address(&self) -> Address {
        Address(Rc::as_ptr(&self.0))
    }

    pub(super) fn value(&self, position: usize, types: &mut Types) -> ValueEntry {
        let mut entry = self.0.table.values[position].1;
        if let Some(identities) = &self.0.identities {
            entry.identity = identities[position];
        }
        if self.0.images.is_some() {
            let mut realized = self.0.realized.borrow_mut();
            let realize = || self.realize_scheme(entry.scheme, types);
            entry.scheme = *realized.entry(position).or_insert_with(realize);
        }
        entry
    }

    pub(super) fn ty(&self, position: usize, types: &mut Types) -> TypeEntry {
        let mut entry = self.0.table.types[position].1.clone();
        entry.function = self.type_function(position, types);
        if let (Some(_), Some(constructors)) = (&self.0.images, &mut entry.constructors) {
            let realize = |constructor: &ConstructorEntry| ConstructorEntry {
                scheme: self.realize_scheme(constructor.scheme, types),
                ..*constructor
            };
            *constructors = constructors.iter().map(realize).collect();
        }
        entry
    }

    /// As [`Self::ty`], without the cost of the constructors.
    pub(super) fn type_function(&self, position: usize, types: &mut Types) -> TypeFunction {
        let function = self.0.table.types[position].1.function;
        match self.0.images {
            Some(_) => types.realize_function(function, &mut |_, name| self.image(name)),
            None => function,
        }
    }

    pub(super) fn substructure(&self, position: usize) -> StructureEntry {
        let span = self.0.table.structures[position].1;
        StructureEntry { structure: self.0.substructures[position].clone(), span }
    }

    pub(super) fn substructures(&self) -> impl Iterator<Item = (Name, &Structure)> {
        self.0.table.structures.iter().map(|entry| entry.0).zip(&self.0.substructures)
    }

    pub(super) fn find_substructure(&self, name: Name) -> Option<&Structure> {
        Some(&self.0.substructures[self.0.table.position(Namespace::Structure, name)?])
    }

    /// Whether the two have the very same values and types, apart from the values' identities.
    pub(super) fn has_same_components(&self, other: &Self, types: &mut Types) -> bool {
        Rc::ptr_eq(&self.0.table, &other.0.table)
            && (0..self.0.table.mentions(types).names.len())
                .all(|at| types.are_equal_functions(self.image_at(at), other.image_at(at)))
    }

    /// Whether the table is the whole truth about the values and types, so another can extend it.
    pub(super) fn is_plain(&self) -> bool {
        self.0.images.is_none() && self.0.identities.is_none()
    }

    pub(super) fn identities(&self) -> Option<Rc<[Identity]>> {
        self.0.identities.clone()
    }

    /// A structure with the types of this one, and the given values and substructures.
    pub(super) fn inhabited(
        &self,
        identities: Option<Rc<[Identity]>>,
        substructures: Box<[Structure]>,
    ) -> Self {
        Self::new(self.0.table.clone(), self.0.images.clone(), identities, substructures)
    }

    /// Replaces each type name for which `image` gives a function, here and in the substructures.
    pub(super) fn realize(
        &self,
        types: &mut Types,
        image: &mut impl FnMut(&mut Types, TypeName) -> Option<TypeFunction>,
    ) -> Self {
        self.realize_shared(types, image, &mut HashMap::new())
    }

    fn realize_shared(
        &self,
        types: &mut Types,
        image: &mut impl FnMut(&mut Types, TypeName) -> Option<TypeFunction>,
        done: &mut HashMap<Address, Self>,
    ) -> Self {
        let is_shared = Rc::strong_count(&self.0) > 1;
        if is_shared && let Some(realized) = done.get(&self.address()) {
            return realized.clone();
        }
        let mut changed: Option<Vec<TypeFunction>> = None;
        let count = self.0.table.mentions(types).names.len();
        for at in 0..count {
            let (old, all) =
                (self.image_at(at), || (0..count).map(|at| self.image_at(at)).collect());
            let new = types.realize_function(old, image);
            if new != old {
                changed.get_or_insert_with(all)[at] = new;
            }
        }
        let old = &self.0.substructures;
        let new: Box<[_]> = old.iter().map(|old| old.realize_shared(types, image, done)).collect();
        let realized = if changed.is_none()
            && old.iter().map(Self::address).eq(new.iter().map(Self::address))
        {
            self.clone()
        } else {
            let images = changed.map(Rc::from).or_else(|| self.0.images.clone());
            Self::new(self.0.table.clone(), images, self.identities(), new)
        };
        if is_shared {
            done.insert(self.address(), realized.clone());
        }
        realized
    }

    fn realize_scheme(&self, scheme: Scheme, types: &mut Types) -> Scheme {
        Scheme { body: types.realize(scheme.body, &mut |_, name| self.image(name)), ..scheme }
    }

    fn image(&self, name: TypeName) -> Option<TypeFunction> {
        let position = *self.0.table.mentions.get()?.positions.get(&name)?;
        Some(self.image_at(position as usize)).filter(|&image| image != TypeFunction::Name(name))
    }

    fn image_at(&self, position: usize) -> TypeFunction {
        match (&self.0.images, self.0.table.mentions.get()) {
            (Some(images), _) => images[position],
            (None, Some(mentions)) => TypeFunction::Name(mentions.names[position]),
            (None, None) => unreachable!("a position comes from the table's mentions"),
        }
    }

    fn new(
        table: Rc<Table>,
        images: Option<Rc<[TypeFunction]>>,
        identities: Option<Rc<[Identity]>>,
        substructures: Box<[Structure]>,
    ) -> Self {
        let realized = RefCell::default();
        let parts = images.as_deref().map_or(0, size_of_val) + size_of_val(&*substructures);
        // Each image may be a type name of its own, with an entry in a table or two.
        let _footprint = Footprint::new(2 * size_of::<Contents>() + 4 * parts);
        Self(Rc::new(Contents { table, images, identities, substructures, realized, _footprint }))
    }
}

/// `(T)E`: an environment, and the type names in it that a matching structure may choose
/// (Definition, section 5.1).
#[derive(Debug)]
pub(super) struct Signature {
    pub flexible: Vec<TypeName>,
    pub structure: Structure,
}
