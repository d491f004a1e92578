//! Kinds, types and datatype declarations.
//!
//! Types are hash-consed in a [`Types`] table, so two types are equal exactly when their ids are,
//! and a type that is huge as a tree stays small as a graph. A type variable is a de Bruijn pair,
//! so what an open type means depends on the [`Depth`] at which it is written. All arithmetic on
//! those pairs is in `types/substitution.rs`.
//!
//! A type is put in normal form as it is [interned](Types::intern), so that holds at higher kinds too.

mod kind;
mod properties;
mod substitution;

use std::ops::{Index, IndexMut};

use la_arena::{Arena, Idx};
use smallvec::SmallVec;

pub use self::kind::{Constraint, Kind};
use self::substitution::Substitutions;
pub use self::substitution::{Depth, Placed, Substitution};
use crate::interner::Interner;
use crate::{Name, Span, TypeParameter};

/// A type in a [`Types`] table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u32);

/// A sequence of types in a [`Types`] table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeList(u32);

/// The sequence of parameters that one quantifier binds, in a [`Types`] table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binder(u32);

/// A datatype declaration in a [`Types`] table.
pub type DatatypeId = Idx<Datatype>;

/// A few types, held apart from the table so that it can grow meanwhile.
pub type TypeVec = SmallVec<[TypeId; 4]>;

/// The outermost node of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A fixed number of bits: an integer, a word or a character.
    Int(IntWidth),
    /// An IEEE number.
    Real(RealWidth),
    /// An integer of any size.
    IntInf,
    /// An exception.
    Exn,
    /// An exception constructor, with the type of its payload.
    Tag(TypeId),
    /// A mutable cell.
    Ref(TypeId),
    /// A mutable sequence.
    Array(TypeId),
    /// An immutable sequence.
    Vector(TypeId),
    /// An immutable tuple. The empty one is `unit`.
    Record(TypeList),
    /// A tuple with an identity, some of whose fields can change. Primitives make it and use it.
    Object {
        /// The fields that never change. They are numbered first.
        fixed: TypeList,
        /// The others; at least one.
        mutable: TypeList,
    },
    /// A function from several values to several values.
    Function {
        /// What it takes.
        parameters: TypeList,
        /// What it returns.
        results: TypeList,
    },
    /// A datatype at some arguments.
    Data(DatatypeId, TypeList),
    /// A parameter of an enclosing abstraction, quantifier or datatype declaration.
    Variable(TypeVariable),
    /// The type of an abstraction, which yields several values.
    Forall {
        /// The parameters.
        binder: Binder,
        /// The types of the values, written under the binder.
        results: TypeList,
    },
    /// The type of a package: a value, some parts of whose type are hidden.
    Exists {
        /// The hidden types. Their kinds [are boxed](Kind::is_boxed).
        binder: Binder,
        /// The type of the value, written under the binder.
        contents: TypeId,
    },
    /// A [variable](Self::Variable) that stands for a constructor, at some arguments.
    Apply(TypeId, TypeList),
    /// A type function, which is an argument for a parameter of a [higher kind](Kind::Constructor).
    /// A datatype's name is the function that applies it.
    Lambda {
        /// How many parameters it has. They are of kind `mono`.
        arity: u32,
        /// The type that it makes, written under their binder.
        body: TypeId,
    },
}

impl Type {
    /// Whether the [parts](Types::parts) are written under a binder of the type's own.
    pub fn binds(self) -> bool {
        matches!(self, Self::Forall { .. } | Self::Exists { .. } | Self::Lambda { .. })
    }
}

/// The width of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IntWidth {
    /// 8 bits.
    W8 = 8,
    /// 16 bits.
    W16 = 16,
    /// 32 bits.
    W32 = 32,
    /// 64 bits.
    W64 = 64,
}

impl IntWidth {
    /// The number of bits.
    pub fn bits(self) -> u32 {
        self as u32
    }

    /// The low bits of `value`, read as signed.
    pub fn signed(self, value: i64) -> i64 {
        let spare = 64 - self.bits();
        (value << spare) >> spare
    }

    /// The low bits of `value`, read as unsigned.
    pub fn unsigned(self, value: i64) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }
}

/// The width of a real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RealWidth {
    /// Single precision.
    W32 = 32,
    /// Double precision.
    W64 = 64,
}

/// A de Bruijn pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeVariable {
    /// How many binders lie between the variable and its own.
    pub binder: u32,
    /// Which parameter of that binder it is.
    pub position: u32,
}

/// A datatype declaration. It is closed: the fields' types are written under one binder, that of
/// its own parameters. Those ask nothing of their arguments but an [arity](Self::arity).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Datatype {
    /// The name in the source. Two declarations may have the same one.
    pub name: Name,
    /// Where it is declared.
    pub span: Span,
    /// The names of its parameters.
    pub parameters: Vec<Name>,
    /// How many arguments each parameter takes. It may be empty if none is a constructor.
    pub arities: Vec<u32>,
    /// Its constructors, which terms name by position.
    pub constructors: Vec<Constructor>,
}

impl Datatype {
    /// How many arguments the parameter at `position` takes.
    pub fn arity(&self, position: usize) -> usize {
        self.arities.get(position).map_or(0, |&arity| arity as usize)
    }

    /// What each parameter asks of its arguments.
    pub fn constraints(&self) -> impl Iterator<Item = Constraint> {
        let kind = |position| Kind::new(self.arity(position), false);
        (0..self.parameters.len()).map(kind).map(|kind| Constraint { kind, equality: false })
    }

    /// Whether no constructor has a field.
    pub fn is_enumeration(&self) -> bool {
        self.constructors.iter().all(|constructor| constructor.fields == TypeList::EMPTY)
    }
}

/// One alternative of a datatype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constructor {
    /// The name in the source.
    pub name: Name,
    /// The types of the fields in its block.
    pub fields: TypeList,
}

/// The types that every table starts with, in the order in which `Types::default` interns them.
impl TypeId {
    /// `int8`: also a character and a byte.
    pub const INT8: Self = Self(0);
    /// `int16`.
    pub const INT16: Self = Self(1);
    /// `int32`.
    pub const INT32: Self = Self(2);
    /// `int`, of 64 bits.
    pub const INT: Self = Self(3);
    /// `real32`.
    pub const REAL32: Self = Self(4);
    /// `real`, of 64 bits.
    pub const REAL: Self = Self(5);
    /// `intinf`.
    pub const INTINF: Self = Self(6);
    /// `exn`.
    pub const EXN: Self = Self(7);
    /// The empty record.
    pub const UNIT: Self = Self(8);
    /// The datatype whose constructors are `false` and `true`, in that order.
    pub const BOOL: Self = Self(9);
    /// `vector int8`.
    pub const STRING: Self = Self(10);
    /// `array int8`.
    pub const BYTES: Self = Self(11);
    /// The type of an exception constructor with no payload.
    pub const UNIT_TAG: Self = Self(12);

    /// The integer type of this width.
    pub fn int(width: IntWidth) -> Self {
        match width {
            IntWidth::W8 => Self::INT8,
            IntWidth::W16 => Self::INT16,
            IntWidth::W32 => Self::INT32,
            IntWidth::W64 => Self::INT,
        }
    }

    /// The real type of this width.
    pub fn real(width: RealWidth) -> Self {
        match width {
            RealWidth::W32 => Self::REAL32,
            RealWidth::W64 => Self::REAL,
        }
    }

    /// A dense number for side tables. A type's parts have smaller numbers than the type.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl TypeList {
    /// The list of no types.
    pub const EMPTY: Self = Self(0);
}

/// The types and datatypes of one program. Index it with any of their ids.
#[derive(Clone, Debug)]
pub struct Types {
    nodes: Interner<Type>,
    lists: Interner<TypeVec>,
    binders: Interner<SmallVec<[Constraint; 8]>>,
    node_extents: Vec<Extent>,
    list_extents: Vec<Extent>,
    /// The greatest height of any type.
    tallest: u32,
    datatypes: Arena<Datatype>,
    substitutions: Substitutions,
}

/// What is known of a type, or of all those in a list, without a walk.
#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    /// How many enclosing binders its variables reach.
    reach: u32,
    /// The longest path down to a type with no parts.
    height: u32,
}

impl Extent {
    fn join(self, other: Self) -> Self {
        Self { reach: self.reach.max(other.reach), height: self.height.max(other.height) }
    }
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            nodes: Interner::default(),
            lists: Interner::default(),
            binders: Interner::default(),
            node_extents: Vec::new(),
            list_extents: Vec::new(),
            tallest: 0,
            datatypes: Arena::default(),
            substitutions: Substitutions::default(),
        };
        let empty = types.list(&[]);
        let boolean = types.declare("bool".into(), Span::NONE, Vec::new());
        types[boolean].constructors =
            ["false", "true"].map(|name| Constructor { name: name.into(), fields: empty }).into();
        for (id, node) in [
            (TypeId::INT8, Type::Int(IntWidth::W8)),
            (TypeId::INT16, Type::Int(IntWidth::W16)),
            (TypeId::INT32, Type::Int(IntWidth::W32)),
            (TypeId::INT, Type::Int(IntWidth::W64)),
            (TypeId::REAL32, Type::Real(RealWidth::W32)),
            (TypeId::REAL, Type::Real(RealWidth::W64)),
            (TypeId::INTINF, Type::IntInf),
            (TypeId::EXN, Type::Exn),
            (TypeId::UNIT, Type::Record(empty)),
            (TypeId::BOOL, Type::Data(boolean, empty)),
            (TypeId::STRING, Type::Vector(TypeId::INT8)),
            (TypeId::BYTES, Type::Array(TypeId::INT8)),
            (TypeId::UNIT_TAG, Type::Tag(TypeId::UNIT)),
        ] {
            assert_eq!(types.intern(node), id, "the built-in types have fixed ids");
        }
        types
    }
}

impl Types {
    /// The height past which a table [is overgrown](Self::is_overgrown).
    pub const HEIGHT_LIMIT: u32 = 200_000;

    /// The id of a type's normal form: a type function that is applied is reduced, and one that only
    /// hands its arguments to a variable is that variable.
    pub fn intern(&mut self, node: Type) -> TypeId {
        if let Type::Apply(..) | Type::Lambda { .. } = node
            && let Some(reduced) = self.reduce(node)
        {
            return reduced;
        }
        let id = TypeId(self.nodes.intern(&node, || node));
        if id.index() == self.node_extents.len() {
            let extent = self.extent_of_node(node);
            self.tallest = self.tallest.max(extent.height);
            self.node_extents.push(extent);
        }
        id
    }

    /// The id of a list of types.
    pub fn list(&mut self, types: &[TypeId]) -> TypeList {
        let id = self.lists.intern(types, || types.into());
        if id as usize == self.list_extents.len() {
            let extents = types.iter().map(|ty| self.node_extents[ty.index()]);
            self.list_extents.push(extents.fold(Extent::default(), Extent::join));
        }
        TypeList(id)
    }

    /// The id of a list of type parameters.
    pub fn binder(&mut self, constraints: &[Constraint]) -> Binder {
        Binder(self.binders.intern(constraints, || constraints.into()))
    }

    /// The binder of an abstraction over `parameters`.
    pub fn binder_of(&mut self, parameters: &[TypeParameter]) -> Binder {
        let constraints: Vec<_> = parameters.iter().map(|parameter| parameter.constraint).collect();
        self.binder(&constraints)
    }

    /// A copy of a list, for use while the table grows.
    pub fn to_vec(&self, list: TypeList) -> TypeVec {
        TypeVec::from_slice(&self[list])
    }

    /// The list of the images of a list's types.
    pub fn map_list(
        &mut self,
        list: TypeList,
        mut map: impl FnMut(&mut Self, TypeId) -> TypeId,
    ) -> TypeList {
        let images: TypeVec = self.to_vec(list).into_iter().map(|ty| map(self, ty)).collect();
        if images[..] == self[list] { list } else { self.list(&images) }
    }

    /// The record type with these fields.
    pub fn record(&mut self, fields: &[TypeId]) -> TypeId {
        let fields = self.list(fields);
        self.intern(Type::Record(fields))
    }

    /// The function type with these parameters and results.
    pub fn function(&mut self, parameters: &[TypeId], results: &[TypeId]) -> TypeId {
        let (parameters, results) = (self.list(parameters), self.list(results));
        self.intern(Type::Function { parameters, results })
    }

    /// A datatype at these arguments.
    pub fn data(&mut self, datatype: DatatypeId, arguments: &[TypeId]) -> TypeId {
        let arguments = self.list(arguments);
        self.intern(Type::Data(datatype, arguments))
    }

    /// A parameter of the innermost binder.
    pub fn parameter(&mut self, position: usize) -> TypeId {
        self.intern(Type::Variable(TypeVariable { binder: 0, position: position as u32 }))
    }

    /// The first `count` parameters of the innermost binder.
    pub fn parameters(&mut self, count: usize) -> TypeList {
        let parameters: TypeVec = (0..count).map(|position| self.parameter(position)).collect();
        self.list(&parameters)
    }

    /// Declares a datatype with no constructors yet, so that their fields can mention it.
    pub fn declare(&mut self, name: Name, span: Span, parameters: Vec<Name>) -> DatatypeId {
        let (arities, constructors) = Default::default();
        self.datatypes.alloc(Datatype { name, span, parameters, arities, constructors })
    }

    /// Every datatype, in the order of declaration. The first is `bool`.
    pub fn datatypes(&self) -> impl ExactSizeIterator<Item = (DatatypeId, &Datatype)> {
        self.datatypes.iter()
    }

    /// How many types the table holds: the bound on [`TypeId::index`].
    pub fn count(&self) -> usize {
        self.node_extents.len()
    }

    /// Whether some type is nested more deeply than [`HEIGHT_LIMIT`](Self::HEIGHT_LIMIT). Walks of
    /// types recurse, and each instance of an abstraction can add to the depth. So a pass must then
    /// stop substituting type arguments.
    pub fn is_overgrown(&self) -> bool {
        self.tallest > Self::HEIGHT_LIMIT
    }

    /// Every type, each after its parts.
    pub fn iter(&self) -> impl Iterator<Item = (TypeId, Type)> {
        self.iter_from(0)
    }

    /// The types that have been added since the table had `count`, each after its parts.
    pub fn iter_from(&self, count: usize) -> impl Iterator<Item = (TypeId, Type)> {
        (count as u32..self.count() as u32).map(|number| (TypeId(number), *self.nodes.get(number)))
    }

    /// The longest path from a type down to one with no parts.
    pub(crate) fn height(&self, ty: TypeId) -> usize {
        self.node_extents[ty.index()].height as usize
    }

    /// Whether a type has no free variable.
    pub fn is_closed(&self, ty: TypeId) -> bool {
        self.node_extents[ty.index()].reach == 0
    }

    /// The types directly inside `ty`. They lie under one more binder if it [binds](Type::binds).
    pub fn parts(&self, ty: TypeId) -> TypeVec {
        match self[ty] {
            Type::Int(_) | Type::Real(_) | Type::IntInf | Type::Exn | Type::Variable(_) => {
                TypeVec::new()
            }
            Type::Tag(part)
            | Type::Ref(part)
            | Type::Array(part)
            | Type::Vector(part)
            | Type::Exists { contents: part, .. }
            | Type::Lambda { body: part, .. } => [part].into_iter().collect(),
            Type::Apply(head, arguments) => {
                [head].iter().chain(&self[arguments]).copied().collect()
            }
            Type::Record(list) | Type::Data(_, list) | Type::Forall { results: list, .. } => {
                self.to_vec(list)
            }
            Type::Function { parameters: first, results: rest }
            | Type::Object { fixed: first, mutable: rest } => {
                self[first].iter().chain(&self[rest]).copied().collect()
            }
        }
    }

    /// `ty` with other [`parts`](Self::parts), as many as it has now.
    pub fn with_parts(&mut self, ty: TypeId, parts: &[TypeId]) -> TypeId {
        let node = match self[ty] {
            Type::Int(_) | Type::Real(_) | Type::IntInf | Type::Exn | Type::Variable(_) => {
                return ty;
            }
            Type::Tag(_) => Type::Tag(parts[0]),
            Type::Ref(_) => Type::Ref(parts[0]),
            Type::Array(_) => Type::Array(parts[0]),
            Type::Vector(_) => Type::Vector(parts[0]),
            Type::Record(_) => Type::Record(self.list(parts)),
            Type::Object { fixed, .. } => {
                let (fixed, mutable) = parts.split_at(self[fixed].len());
                Type::Object { fixed: self.list(fixed), mutable: self.list(mutable) }
            }
            Type::Data(datatype, _) => Type::Data(datatype, self.list(parts)),
            Type::Forall { binder, .. } => Type::Forall { binder, results: self.list(parts) },
            Type::Exists { binder, .. } => Type::Exists { binder, contents: parts[0] },
            Type::Apply(..) => Type::Apply(parts[0], self.list(&parts[1..])),
            Type::Lambda { arity, .. } => Type::Lambda { arity, body: parts[0] },
            Type::Function { parameters, .. } => {
                let (parameters, results) = parts.split_at(self[parameters].len());
                return self.function(parameters, results);
            }
        };
        self.intern(node)
    }

    fn extent_of_node(&self, node: Type) -> Extent {
        let of_list = |list: TypeList| self.list_extents[list.0 as usize];
        let Extent { reach, height } = match node {
            Type::Int(_) | Type::Real(_) | Type::IntInf | Type::Exn => return Extent::default(),
            Type::Variable(variable) => return Extent { reach: variable.binder + 1, height: 0 },
            Type::Tag(part)
            | Type::Ref(part)
            | Type::Array(part)
            | Type::Vector(part)
            | Type::Exists { contents: part, .. }
            | Type::Lambda { body: part, .. } => self.node_extents[part.index()],
            Type::Apply(head, list) => self.node_extents[head.index()].join(of_list(list)),
            Type::Record(list) | Type::Data(_, list) | Type::Forall { results: list, .. } => {
                of_list(list)
            }
            Type::Function { parameters: first, results: rest }
            | Type::Object { fixed: first, mutable: rest } => of_list(first).join(of_list(rest)),
        };
        let binders = u32::from(node.binds());
        Extent { reach: reach.saturating_sub(binders), height: height + 1 }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        self.nodes.get(id.0)
    }
}

impl Index<TypeList> for Types {
    type Output = [TypeId];

    fn index(&self, id: TypeList) -> &[TypeId] {
        self.lists.get(id.0)
    }
}

impl Index<Binder> for Types {
    type Output = [Constraint];

    fn index(&self, id: Binder) -> &[Constraint] {
        self.binders.get(id.0)
    }
}

impl Index<DatatypeId> for Types {
    type Output = Datatype;

    fn index(&self, id: DatatypeId) -> &Datatype {
        &self.datatypes[id]
    }
}

impl IndexMut<DatatypeId> for Types {
    fn index_mut(&mut self, id: DatatypeId) -> &mut Datatype {
        &mut self.datatypes[id]
    }
}
