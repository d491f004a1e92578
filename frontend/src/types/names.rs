//! Type names, datatypes, and the types that are built in.

use flint_ir::{Name, Span};
use hashbrown::HashMap;
use la_arena::Idx;

use super::{Children, Head, Kind, Node, Scheme, Time, TypeFunction, TypeId, TypeList, Types};
use crate::journal::{Arena, JournalMap};
use crate::{DefaultTypes, IntType, RealType, WordType};

/// The identity of a type constructor (Definition, section 4.1).
pub(crate) type TypeName = Idx<TypeNameInfo>;
pub(crate) type DatatypeId = Idx<Datatype>;

#[derive(Clone, Debug)]
pub(crate) struct TypeNameInfo {
    /// What the declaration called it.
    pub name: Name,
    pub span: Span,
    pub arity: usize,
    pub equality: Equality,
    pub definition: Definition,
    /// Whether it was declared or specified with constructors, which sealing then leaves in view.
    pub has_constructors: bool,
    /// If it is opaque, those constructors, whose types may be more abstract than they were declared.
    pub specified: Box<[(Name, Scheme)]>,
    pub(super) time: Time,
    /// The one node for a name that takes no arguments.
    pub(super) constant: Option<TypeId>,
}

/// When an application of a type name admits equality.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Equality {
    Never,
    IfArgumentsDo,
    /// `ref` and `array`, which are compared by address.
    Always,
}

/// What a type name is at run time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Definition {
    Primitive(Primitive),
    Datatype(DatatypeId),
    /// Made by `:>`, which hides this implementation.
    Opaque(TypeFunction),
    /// Made by a specification, or by a functor application that was not expanded.
    Formal,
}

/// A type that is built in and is not a datatype. A string is a `Vector` of `Char`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    /// With its width in bits: 1 to 32, or 64.
    Int(u8),
    /// With its width in bits: 1 to 32, or 64.
    Word(u8),
    IntInf,
    Real32,
    Real64,
    Char,
    WideChar,
    Exn,
    Ref,
    Array,
    Vector,
}

#[derive(Debug)]
pub(crate) struct Datatype {
    pub name: Name,
    pub span: Span,
    pub parameters: TypeList,
    /// In the order of the declaration.
    pub constructors: Vec<ConstructorInfo>,
    /// See [`Types::captured`].
    pub enclosing: TypeList,
    /// Whether `abstype` has declared it, so that its values are not shown.
    pub is_abstract: bool,
}

impl Datatype {
    /// In the Basis, such a type has a sequence, and the indices at which a part of it starts and stops.
    pub(crate) fn is_named_slice(&self) -> bool {
        self.name.as_str() == "slice"
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ConstructorInfo {
    pub name: Name,
    /// In terms of the datatype's parameters, and of those that it captures.
    pub argument: Option<TypeId>,
    /// Whether the declaration writes the argument out as a tuple or a record.
    pub is_spread: bool,
}

/// One of [`Datatype::constructors`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Constructor {
    pub datatype: DatatypeId,
    pub index: u32,
}

/// The types that the language itself mentions.
#[derive(Debug)]
pub(crate) struct Builtin {
    /// `false | true`
    pub bool_datatype: DatatypeId,
    /// `nil | ::`
    pub list_datatype: DatatypeId,
    pub bool: TypeName,
    pub list: TypeName,
    /// What `int`, `word` and `real` mean.
    pub int: Primitive,
    pub word: Primitive,
    pub real: Primitive,
    /// Filled as they are needed.
    pub(super) primitives: JournalMap<Primitive, TypeName>,
}

impl Types {
    pub(crate) fn new(defaults: DefaultTypes) -> Self {
        let (mut names, mut datatypes) = (Arena::default(), Arena::default());
        let mut declare = |name: &str, arity| {
            let (name, none) = (Name::new(name), TypeList::EMPTY);
            let constructors = Vec::new();
            let datatype = Datatype {
                name,
                span: Span::NONE,
                parameters: none,
                constructors,
                enclosing: none,
                is_abstract: false,
            };
            let datatype = datatypes.alloc(datatype);
            let definition = Definition::Datatype(datatype);
            let info = TypeNameInfo::builtin(name, arity, Equality::IfArgumentsDo, definition);
            (names.alloc(info), datatype)
        };
        let ((bool, bool_datatype), (list, list_datatype)) =
            (declare("bool", 0), declare("list", 1));
        let builtin = Builtin {
            bool_datatype,
            list_datatype,
            bool,
            list,
            int: match defaults.int {
                IntType::Int32 => Primitive::Int(32),
                IntType::Int64 => Primitive::Int(64),
                IntType::IntInf => Primitive::IntInf,
            },
            word: match defaults.word {
                WordType::Word32 => Primitive::Word(32),
                WordType::Word64 => Primitive::Word(64),
            },
            real: match defaults.real {
                RealType::Real32 => Primitive::Real32,
                RealType::Real64 => Primitive::Real64,
            },
            primitives: JournalMap::default(),
        };
        let mut types = Self {
            nodes: Vec::new(),
            children: Vec::new(),
            lists: vec![Children::default()],
            label_sets: Vec::new(),
            label_set_ids: HashMap::new(),
            tuple_label_sets: JournalMap::default(),
            names,
            datatypes,
            spellings: JournalMap::default(),
            hiders: HashMap::new(),
            records: Default::default(),
            proofs: Default::default(),
            history: Default::default(),
            clock: Time::USER,
            other_clock: Time(0),
            library_depth: 0,
            traversal: 0,
            depth: 0,
            is_too_deep: false,
            has_too_many_parameters: false,
            builtin,
        };
        assert_eq!(types.push(Kind::Error, Time(0)), TypeId::ERROR);
        assert_eq!(types.tuple(&[]), TypeId::UNIT);
        types.define_builtin_constructors();
        types
    }

    fn define_builtin_constructors(&mut self) {
        let constructor = |name: &str, argument: Option<TypeId>| ConstructorInfo {
            name: Name::new(name),
            argument,
            is_spread: argument.is_some(),
        };
        self.datatypes[self.builtin.bool_datatype].constructors =
            vec![constructor("false", None), constructor("true", None)];

        let element = self.variable(Name::new("'a"));
        let rest = self.list_of(element);
        let cell = self.tuple(&[element, rest]);
        let parameters = self.new_list(&[element]);
        let list = &mut self.datatypes[self.builtin.list_datatype];
        list.parameters = parameters;
        list.constructors = vec![constructor("nil", None), constructor("::", Some(cell))];
    }

    pub(crate) fn datatype(&self, datatype: DatatypeId) -> &Datatype {
        &self.datatypes[datatype]
    }

    pub(crate) fn constructor(&self, constructor: Constructor) -> &ConstructorInfo {
        &self.datatypes[constructor.datatype].constructors[constructor.index as usize]
    }

    /// The parameters of enclosing declarations that a local datatype may mention, directly or
    /// through another datatype. They are in scope wherever the datatype is.
    pub(crate) fn captured(&self, datatype: DatatypeId) -> impl Iterator<Item = TypeId> {
        let enclosing = self.list(self.datatypes[datatype].enclosing).iter().copied();
        enclosing.filter(|&variable| self.canonical(variable) == variable)
    }

    pub(crate) fn new_datatype(
        &mut self,
        name: Name,
        span: Span,
        parameters: TypeList,
    ) -> DatatypeId {
        let (constructors, enclosing, is_abstract) = (Vec::new(), TypeList::EMPTY, false);
        self.datatypes.alloc(Datatype {
            name,
            span,
            parameters,
            constructors,
            enclosing,
            is_abstract,
        })
    }

    pub(crate) fn datatype_mut(&mut self, datatype: DatatypeId) -> &mut Datatype {
        &mut self.datatypes[datatype]
    }

    pub(crate) fn new_name(
        &mut self,
        name: Name,
        span: Span,
        arity: usize,
        equality: Equality,
        definition: Definition,
    ) -> TypeName {
        let time = self.tick();
        let has_constructors = matches!(definition, Definition::Datatype(_));
        let info = TypeNameInfo {
            name,
            span,
            arity,
            equality,
            definition,
            has_constructors,
            specified: Box::default(),
            time,
            constant: None,
        };
        self.names.alloc(info)
    }

    /// A new name with the spelling and attributes of `original`.
    pub(crate) fn copy_name(&mut self, original: TypeName, definition: Definition) -> TypeName {
        let TypeNameInfo { name, span, arity, equality, has_constructors, .. } =
            self.names[original];
        let copy = self.new_name(name, span, arity, equality, definition);
        self.names[copy].has_constructors = has_constructors;
        copy
    }

    /// Binds each unknown that is as young as `since` to a new type name, and lists the names. There
    /// is none among the first `earlier` nodes.
    pub(crate) fn name_unknowns(&mut self, earlier: usize, since: Time) -> Vec<TypeName> {
        let mut names = Vec::new();
        for index in earlier..self.nodes.len() {
            if let Node { kind: Kind::Unknown { is_equality, .. }, time, .. } = self.nodes[index]
                && time >= since
            {
                let equality = if is_equality { Equality::IfArgumentsDo } else { Equality::Never };
                let name = self.new_name("_".into(), Span::NONE, 0, equality, Definition::Formal);
                self.nodes[index].kind = Kind::Link(self.apply(name, &[]));
                names.push(name);
            }
        }
        names
    }

    /// Binds an unknown to a new abstract type, which is `unit` at run time.
    pub(crate) fn freeze(&mut self, unknown: TypeId, spelling: Name) {
        let is_equality =
            matches!(self.node(unknown).kind, Kind::Unknown { is_equality: true, .. });
        let equality = if is_equality { Equality::IfArgumentsDo } else { Equality::Never };
        let unit = Definition::Opaque(TypeFunction::Lambda(Scheme::monomorphic(TypeId::UNIT)));
        let name = self.new_name(spelling, Span::NONE, 0, equality, unit);
        self.node_mut(unknown).kind = Kind::Link(self.apply(name, &[]));
    }

    /// A new unknown, in the place of a name that [`Self::name_unknowns`] made.
    pub(crate) fn unknown_for(&mut self, name: TypeName) -> TypeFunction {
        let is_equality = self.names[name].equality != Equality::Never;
        let unknown = self.leaf(Kind::Unknown { is_equality, class: None });
        TypeFunction::Lambda(Scheme::monomorphic(unknown))
    }

    pub(crate) fn name(&self, name: TypeName) -> &TypeNameInfo {
        &self.names[name]
    }

    pub(crate) fn name_count(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn set_equality(&mut self, name: TypeName, equality: Equality) {
        if equality == Equality::Never {
            self.proofs.admitting_equality = Default::default();
        }
        self.name_mut(name).equality = equality;
    }

    /// The datatype that implements `function`, if one does.
    pub(crate) fn implementation(&self, mut function: TypeFunction) -> Option<DatatypeId> {
        loop {
            let TypeFunction::Name(name) = function else { return None };
            match self.names[name].definition {
                Definition::Opaque(hidden) => function = hidden,
                Definition::Datatype(datatype) => return Some(datatype),
                Definition::Primitive(_) | Definition::Formal => return None,
            }
        }
    }

    pub(crate) fn primitive_name(&mut self, primitive: Primitive) -> TypeName {
        *self.builtin.primitives.get_or_insert_with(primitive, || {
            let (arity, equality) = match primitive {
                Primitive::Ref | Primitive::Array => (1, Equality::Always),
                Primitive::Vector => (1, Equality::IfArgumentsDo),
                Primitive::Real32 | Primitive::Real64 | Primitive::Exn => (0, Equality::Never),
                _ => (0, Equality::IfArgumentsDo),
            };
            let (name, definition) = (primitive.type_name(), Definition::Primitive(primitive));
            self.names.alloc(TypeNameInfo::builtin(Name::new(name), arity, equality, definition))
        })
    }

    pub(crate) fn primitive(&mut self, primitive: Primitive, arguments: &[TypeId]) -> TypeId {
        let name = self.primitive_name(primitive);
        self.apply(name, arguments)
    }

    pub(crate) fn bool(&mut self) -> TypeId {
        self.apply(self.builtin.bool, &[])
    }

    pub(crate) fn exn(&mut self) -> TypeId {
        self.primitive(Primitive::Exn, &[])
    }

    pub(crate) fn list_of(&mut self, element: TypeId) -> TypeId {
        self.compound(Head::Name(self.builtin.list), &[element])
    }
}

impl TypeNameInfo {
    fn builtin(name: Name, arity: usize, equality: Equality, definition: Definition) -> Self {
        let has_constructors = matches!(definition, Definition::Datatype(_));
        Self {
            name,
            span: Span::NONE,
            arity,
            equality,
            definition,
            has_constructors,
            specified: Box::default(),
            time: Time(0),
            constant: None,
        }
    }
}

impl Primitive {
    /// The Basis structure that has this type's operations, unless the type is at top level.
    pub(crate) fn structure(self) -> Option<String> {
        Some(match self {
            Self::Int(bits) => format!("Int{bits}"),
            Self::Word(bits) => format!("Word{bits}"),
            Self::IntInf => "IntInf".into(),
            Self::Real32 => "Real32".into(),
            Self::Real64 => "Real64".into(),
            Self::WideChar => "WideChar".into(),
            Self::Char | Self::Exn | Self::Ref | Self::Array | Self::Vector => return None,
        })
    }

    /// The type's name in that structure.
    fn type_name(self) -> &'static str {
        match self {
            Self::Int(_) | Self::IntInf => "int",
            Self::Word(_) => "word",
            Self::Real32 | Self::Real64 => "real",
            Self::Char | Self::WideChar => "char",
            Self::Exn => "exn",
            Self::Ref => "ref",
            Self::Array => "array",
            Self::Vector => "vector",
        }
    }
}
