//! What identifiers are bound to, and the environments of structures (Definition, section 4.2).
//!
//! Signatures are instantiated, and functors applied, by replacing type names throughout an
//! environment. Real programs do that to environments of thousands of values, hundreds of times. So
//! a [`Structure`] never rewrites its components. It shares a [`Table`] of them, and says only what
//! each type name that the table mentions has become. A component is realised when it is looked up.
//!
//! This also makes most signature matching free: a structure that has the signature's own table,
//! with the same images, matches it.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use flint_ir::{Name, Span};
use hashbrown::HashMap;

use super::components::Components;
use super::footprint::Footprint;
use super::memo::Memo;
use crate::syntax::ast::ModuleKind;
use crate::typed::Value;
use crate::types::{Era, Scheme, Time, TypeFunction, TypeList, TypeName, Types};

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

impl From<ModuleKind> for Namespace {
    fn from(kind: ModuleKind) -> Self {
        match kind {
            ModuleKind::Structure => Self::Structure,
            ModuleKind::Signature => Self::Signature,
            ModuleKind::Functor => Self::Functor,
        }
    }
}

impl Namespace {
    pub(super) const COUNT: usize = Self::Fixity as usize + 1;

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
    /// Each [`Structure`] may have other substructures in their place.
    pub structures: Rc<Components<StructureEntry>>,
    /// Whether an error has hidden some components, so that a failed lookup is no news.
    pub is_incomplete: bool,
    /// That of the tallest substructure, even one that has been replaced: a shared run keeps it.
    inner_height: u32,
    mentions: Memo<Mentions>,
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

    /// Where the component `name` is declared or specified.
    pub(super) fn declaration(&self, namespace: Namespace, name: Name) -> Option<Span> {
        let position = self.position(namespace, name)?;
        Some(match namespace {
            Namespace::Value => self.values[position].1.span,
            Namespace::Type => self.types[position].1.span,
            _ => self.structures[position].1.span,
        })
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

    fn mentions(&self, types: &mut Types) -> Ref<'_, Mentions> {
        self.mentions.get_or_init(types, |types| {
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
    structures: Components<StructureEntry>,
    inner_height: u32,
    pub is_incomplete: bool,
}

impl StructureBuilder {
    /// Starts with the components of `structure`, and shares them.
    pub(super) fn extending(structure: &Structure, types: &mut Types) -> Self {
        let table = structure.plain_table(types);
        Self {
            values: Components::extending(&table.values),
            types: Components::extending(&table.types),
            structures: Components::extending(&table.structures),
            inner_height: table.inner_height,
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
        self.inner_height = self.inner_height.max(entry.structure.height());
        self.structures.insert(name, entry);
    }

    pub(super) fn finish(self) -> Structure {
        Structure::new(Rc::new(self.finish_table()), None, None, None, None)
    }

    fn finish_table(self) -> Table {
        Table {
            values: self.values.finish(),
            types: self.types.finish(),
            structures: self.structures.finish(),
            is_incomplete: self.is_incomplete,
            inner_height: self.inner_height,
            mentions: Memo::default(),
        }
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
    /// `None` if they are what the table says.
    substructures: Option<Box<[Structure]>>,
    /// The structure that was cut down to this one, if an editor may ask for it.
    implementation: Option<Structure>,
    height: u32,
    /// No type name or unknown here or in a substructure is younger than this.
    latest: Memo<Time>,
    realized: RefCell<Option<Box<Realized>>>,
    /// See [`Structure::plain_table`].
    plain: Memo<Rc<Table>>,
    _footprint: Footprint,
}

/// The components that have been realised so far, by position.
#[derive(Debug, Default)]
struct Realized {
    values: HashMap<usize, (Era, Scheme)>,
    constructors: HashMap<usize, (Era, Rc<[ConstructorEntry]>)>,
}

/// The component at `position`, which is realised unless it has been, and that still stands.
fn recall<T: Clone>(
    known: &mut HashMap<usize, (Era, T)>,
    position: usize,
    types: &mut Types,
    realize: impl FnOnce(&mut Types) -> T,
) -> T {
    match known.get(&position) {
        Some((era, component)) if types.stands(*era) => component.clone(),
        _ => {
            let component = realize(types);
            known.insert(position, (types.era(), component.clone()));
            component
        }
    }
}

/// Tells structures apart, for as long as they live.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Address(*const Contents);

impl Structure {
    /// Stands in for a structure that has an error.
    pub(super) fn error() -> Self {
        let table = Table { is_incomplete: true, ..Table::default() };
        Self::new(Rc::new(table), None, None, None, None)
    }

    pub(super) fn table(&self) -> &Table {
        &self.0.table
    }

    /// How many levels of structures this is, itself included.
    pub(super) fn height(&self) -> u32 {
        self.0.height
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
            let realize = |types: &mut _| self.realize_scheme(entry.scheme, types);
            entry.scheme = recall(&mut self.realized().values, position, types, realize);
        }
        entry
    }

    /// What each value is at run time.
    pub(super) fn values(&self) -> impl Iterator<Item = (Name, Value)> {
        self.0.table.values.iter().enumerate().map(|(position, &(name, entry))| {
            (name, self.0.identities.as_ref().map_or(entry.identity, |it| it[position]).value)
        })
    }

    pub(super) fn ty(&self, position: usize, types: &mut Types) -> TypeEntry {
        let mut entry = self.0.table.types[position].1.clone();
        entry.function = self.type_function(position, types);
        if let (Some(_), Some(constructors)) = (&self.0.images, &mut entry.constructors) {
            let realize_all = |types: &mut Types| {
                let realize = |constructor: &ConstructorEntry| ConstructorEntry {
                    scheme: self.realize_scheme(constructor.scheme, types),
                    ..*constructor
                };
                constructors.iter().map(realize).collect()
            };
            *constructors = recall(&mut self.realized().constructors, position, types, realize_all);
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
        let span = self.0.table.structures[position].1.span;
        StructureEntry { structure: self.substructure_at(position).clone(), span }
    }

    pub(super) fn substructures(&self) -> impl Iterator<Item = (Name, &Structure)> {
        let entries = self.0.table.structures.iter().enumerate();
        entries.map(|(position, entry)| (entry.0, self.substructure_at(position)))
    }

    pub(super) fn find_substructure(&self, name: Name) -> Option<&Structure> {
        Some(self.substructure_at(self.0.table.structures.position(name)?))
    }

    /// Whether the two have the very same values and types, apart from the values' identities.
    pub(super) fn has_same_components(&self, other: &Self, types: &mut Types) -> bool {
        Rc::ptr_eq(&self.0.table, &other.0.table) && {
            let mentions = self.0.table.mentions(types);
            let mut pairs = self.images(&mentions).zip(other.images(&mentions));
            pairs.all(|(own, other)| types.are_equal_functions(own, other))
        }
    }

    /// Whether another structure can extend this one without realising its components first.
    pub(super) fn is_ready_to_extend(&self, types: &Types) -> bool {
        self.is_plain() || self.0.plain.is_known(types)
    }

    pub(super) fn identities(&self) -> Option<Rc<[Identity]>> {
        self.0.identities.clone()
    }

    pub(super) fn implementation(&self) -> Option<Self> {
        self.0.implementation.clone()
    }

    /// Where the component `name` is declared, behind all the signatures that are known to cover it.
    pub(super) fn implementation_of(&self, namespace: Namespace, name: Name) -> Option<Span> {
        let layers = std::iter::successors(Some(self), |it| it.0.implementation.as_ref());
        layers.map_while(|layer| layer.table().declaration(namespace, name)).last()
    }

    /// A structure with the types of this one, and the given values and substructures.
    pub(super) fn inhabited(
        &self,
        identities: Option<Rc<[Identity]>>,
        substructures: Box<[Structure]>,
        implementation: Option<Structure>,
    ) -> Self {
        let substructures = Some(substructures).filter(|all| !all.is_empty());
        let Contents { table, images, .. } = &*self.0;
        Self::new(table.clone(), images.clone(), identities, substructures, implementation)
    }

    /// Replaces each type name for which `image` gives a function, here and in the substructures.
    /// None of those names is older than `oldest`, so older parts are kept without a look.
    pub(super) fn realize(
        &self,
        types: &mut Types,
        oldest: Time,
        image: &mut impl FnMut(&mut Types, TypeName) -> Option<TypeFunction>,
    ) -> Self {
        self.realize_shared(types, oldest, image, &mut HashMap::new())
    }

    fn realize_shared(
        &self,
        types: &mut Types,
        oldest: Time,
        image: &mut impl FnMut(&mut Types, TypeName) -> Option<TypeFunction>,
        done: &mut HashMap<Address, Self>,
    ) -> Self {
        if self.latest(types) < oldest {
            return self.clone();
        }
        let mut changed: Option<Vec<TypeFunction>> = None;
        let mentions = self.0.table.mentions(types);
        for (at, old) in self.images(&mentions).enumerate() {
            let new = types.realize_function(old, image);
            if new != old {
                changed.get_or_insert_with(|| self.images(&mentions).collect())[at] = new;
            }
        }
        let mut is_inner_changed = false;
        let realize_inner = |(_, old): (Name, &Self)| {
            // Many structures may reach one substructure through the table that they share.
            let is_shared = self.0.substructures.is_none() || Rc::strong_count(&old.0) > 1;
            let known = is_shared.then(|| done.get(&old.address()).cloned()).flatten();
            let new = known.unwrap_or_else(|| {
                let new = old.realize_shared(types, oldest, image, done);
                if is_shared {
                    done.insert(old.address(), new.clone());
                }
                new
            });
            is_inner_changed |= new.address() != old.address();
            new
        };
        let inner: Box<[_]> = self.substructures().map(realize_inner).collect();
        if changed.is_none() && !is_inner_changed {
            return self.clone();
        }
        let images = changed.map(Rc::from).or_else(|| self.0.images.clone());
        let inner = (is_inner_changed || self.0.substructures.is_some()).then_some(inner);
        Self::new(self.0.table.clone(), images, self.identities(), inner, self.implementation())
    }

    fn latest(&self, types: &mut Types) -> Time {
        *self.0.latest.get_or_init(types, |types| {
            let mentions = self.0.table.mentions(types);
            let own = self.images(&mentions).map(|image| types.function_time(image)).max();
            let inner = self.substructures().map(|(_, inner)| inner.latest(types));
            inner.fold(own.unwrap_or_default(), Time::max)
        })
    }

    /// Whether the table is the whole truth about the components.
    fn is_plain(&self) -> bool {
        self.0.images.is_none() && self.0.identities.is_none() && self.0.substructures.is_none()
    }

    /// A table that is the whole truth about the components. It is made once, however many
    /// structures extend this one.
    fn plain_table(&self, types: &mut Types) -> Rc<Table> {
        let table = &self.0.table;
        if self.is_plain() {
            return Rc::clone(table);
        }
        let plain = self.0.plain.get_or_init(types, |types| {
            let mut builder =
                StructureBuilder { is_incomplete: table.is_incomplete, ..Default::default() };
            for (position, &(name, _)) in table.values.iter().enumerate() {
                builder.add_value(name, self.value(position, types));
            }
            for (position, &(name, _)) in table.types.iter().enumerate() {
                builder.add_type(name, self.ty(position, types));
            }
            for (position, &(name, _)) in table.structures.iter().enumerate() {
                builder.add_structure(name, self.substructure(position));
            }
            Rc::new(builder.finish_table())
        });
        Rc::clone(&plain)
    }

    fn substructure_at(&self, position: usize) -> &Self {
        match &self.0.substructures {
            Some(substructures) => &substructures[position],
            None => &self.0.table.structures[position].1.structure,
        }
    }

    fn realized(&self) -> RefMut<'_, Realized> {
        RefMut::map(self.0.realized.borrow_mut(), |realized| {
            &mut **realized.get_or_insert_default()
        })
    }

    fn realize_scheme(&self, scheme: Scheme, types: &mut Types) -> Scheme {
        Scheme { body: types.realize(scheme.body, &mut |_, name| self.image(name)), ..scheme }
    }

    fn image(&self, name: TypeName) -> Option<TypeFunction> {
        let images = self.0.images.as_ref()?;
        let position = *self.0.table.mentions.known().positions.get(&name)?;
        Some(images[position as usize]).filter(|&image| image != TypeFunction::Name(name))
    }

    /// What each of the table's `mentions` stands for here.
    fn images(&self, mentions: &Mentions) -> impl Iterator<Item = TypeFunction> {
        let images = self.0.images.as_deref();
        let names = mentions.names.iter().enumerate();
        names.map(move |(at, &name)| images.map_or(TypeFunction::Name(name), |images| images[at]))
    }

    fn new(
        table: Rc<Table>,
        images: Option<Rc<[TypeFunction]>>,
        identities: Option<Rc<[Identity]>>,
        substructures: Option<Box<[Structure]>>,
        implementation: Option<Structure>,
    ) -> Self {
        let inner = substructures.as_deref().unwrap_or_default();
        let height = 1 + inner.iter().map(Self::height).fold(table.inner_height, u32::max);
        let parts = images.as_deref().map_or(0, size_of_val) + size_of_val(inner);
        Self(Rc::new(Contents {
            table,
            images,
            identities,
            substructures,
            implementation,
            height,
            latest: Memo::default(),
            realized: RefCell::default(),
            plain: Memo::default(),
            // Each image may be a type name of its own, with an entry in a table or two.
            _footprint: Footprint::new(2 * size_of::<Contents>() + 4 * parts),
        }))
    }
}

/// `(T)E`: an environment, and the type names in it that a matching structure may choose
/// (Definition, section 5.1).
#[derive(Debug)]
pub(super) struct Signature {
    pub flexible: Vec<TypeName>,
    pub structure: Structure,
}

impl Signature {
    /// The environment, with each flexible name replaced for which `image` gives a function.
    pub(super) fn realize(
        &self,
        types: &mut Types,
        mut image: impl FnMut(TypeName) -> Option<TypeFunction>,
    ) -> Structure {
        let times = self.flexible.iter().map(|&name| types.function_time(TypeFunction::Name(name)));
        match times.min() {
            Some(oldest) => self.structure.realize(types, oldest, &mut |_, name| image(name)),
            None => self.structure.clone(),
        }
    }
}
