//! Types and datatypes.
//!
//! Records lose their labels, and integers, words and characters become the narrowest width that
//! holds them. A tuple or record that a constructor's declaration writes out becomes several fields.
//! A local datatype takes the type variables that it captures as further parameters.

use flint_ir::{
    self as ir, Constraint, Constructor, Depth, IntWidth, Name, Type, TypeId, TypeParameter,
    TypeVec,
};
use hashbrown::HashMap;
use la_arena::ArenaMap;

use crate::types::{self as source, DatatypeId, Primitive, TypeList, Types, View};

/// Translates each node of the type graph once, or once under each binder if it is open.
pub(super) struct Translation<'a> {
    source: &'a Types,
    closed: Vec<Option<TypeId>>,
    /// For types with parameters: one table for the top level, and one for each enclosing abstraction.
    open: Vec<HashMap<source::TypeId, TypeId>>,
    /// The depth of the body in which each parameter is in scope, and its position in the binder.
    parameters: HashMap<source::TypeId, (Depth, usize)>,
    datatypes: ArenaMap<DatatypeId, ir::DatatypeId>,
    /// Datatypes that have been declared, whose constructors are still to be translated.
    undefined: Vec<DatatypeId>,
}

impl<'a> Translation<'a> {
    pub(super) fn new(source: &'a Types) -> Self {
        let (parameters, datatypes, undefined) = Default::default();
        let open = vec![HashMap::new()];
        Self { source, closed: vec![None; source.len()], open, parameters, datatypes, undefined }
    }

    /// `ty`, as it is written under the binders that have been entered.
    pub(super) fn ty(&mut self, types: &mut ir::Types, ty: source::TypeId) -> TypeId {
        let ty = self.translate(types, ty);
        while let Some(datatype) = self.undefined.pop() {
            self.define(types, datatype);
        }
        ty
    }

    /// The parameters of an abstraction over `list`.
    pub(super) fn binder(&self, list: TypeList) -> Vec<TypeParameter> {
        let parameter = |(position, &ty)| {
            let equality =
                matches!(self.source.view(ty), View::Parameter { is_equality: true, .. });
            let constraint = Constraint { equality, ..Constraint::ANY };
            TypeParameter { name: parameter_name(position), constraint }
        };
        self.source.list(list).iter().enumerate().map(parameter).collect()
    }

    pub(super) fn enter(&mut self, parameters: &[source::TypeId]) {
        self.open.push(HashMap::new());
        let body = self.depth();
        for (position, &parameter) in parameters.iter().enumerate() {
            self.parameters.insert(self.source.canonical(parameter), (body, position));
        }
    }

    pub(super) fn leave(&mut self, parameters: &[source::TypeId]) {
        self.open.pop();
        for &parameter in parameters {
            self.parameters.remove(&self.source.canonical(parameter));
        }
    }

    fn depth(&self) -> Depth {
        Depth::new(self.open.len() - 1)
    }

    fn translate(&mut self, types: &mut ir::Types, ty: source::TypeId) -> TypeId {
        let ty = self.source.canonical(ty);
        let known = self.closed[ty.index()].or_else(|| self.open.last()?.get(&ty).copied());
        if let Some(known) = known {
            return known;
        }
        let translated = self.translate_node(types, ty);
        let is_open = self.has_open_part(ty);
        match self.open.last_mut() {
            Some(open) if is_open => _ = open.insert(ty, translated),
            _ => self.closed[ty.index()] = Some(translated),
        }
        translated
    }

    /// Whether `ty`, whose parts have been translated, has a parameter. The translation cannot tell:
    /// one that is not bound here leaves no trace in it.
    fn has_open_part(&self, ty: source::TypeId) -> bool {
        let is_open = |&part: &_| self.closed[self.source.canonical(part).index()].is_none();
        match self.source.view(ty) {
            View::Parameter { .. } => true,
            View::Primitive(_, parts) | View::Record(_, parts) => parts.iter().any(is_open),
            View::Datatype(datatype, parts) => {
                parts.iter().any(is_open) || self.source.captured(datatype).next().is_some()
            }
            View::Function(argument, result) => [argument, result].iter().any(is_open),
            View::Formal => false,
        }
    }

    fn translate_node(&mut self, types: &mut ir::Types, ty: source::TypeId) -> TypeId {
        let source = self.source;
        match source.view(ty) {
            View::Parameter { id, .. } => {
                // It may belong only to another part of the same `fun`, and then any type will do.
                let Some(&(body, position)) = self.parameters.get(&id) else { return TypeId::UNIT };
                let placed = types.placed_parameter(body, position);
                types.at(placed, self.depth())
            }
            View::Primitive(primitive, arguments) => {
                let arguments = self.translate_all(types, arguments.iter().copied());
                primitive_type(types, primitive, &arguments)
            }
            View::Datatype(datatype, _) if datatype == source.builtin.bool_datatype => TypeId::BOOL,
            View::Datatype(datatype, arguments) => {
                let arguments = arguments.iter().copied().chain(source.captured(datatype));
                let arguments = self.translate_all(types, arguments);
                let datatype = self.declare(types, datatype, arguments.len());
                types.data(datatype, &arguments)
            }
            View::Record(_, fields) => {
                let fields = self.translate_all(types, fields.iter().copied());
                types.record(&fields)
            }
            View::Function(argument, result) => {
                let [argument, result] = [argument, result].map(|ty| self.translate(types, ty));
                types.function(&[argument], &[result])
            }
            View::Formal => panic!("code that is lowered has no formal types"),
        }
    }

    fn translate_all(
        &mut self,
        types: &mut ir::Types,
        list: impl Iterator<Item = source::TypeId>,
    ) -> TypeVec {
        list.map(|ty| self.translate(types, ty)).collect()
    }

    fn declare(&mut self, types: &mut ir::Types, id: DatatypeId, arity: usize) -> ir::DatatypeId {
        *self.datatypes.entry(id).or_insert_with(|| {
            self.undefined.push(id);
            let source::Datatype { name, span, .. } = *self.source.datatype(id);
            types.declare(name, span, (0..arity).map(parameter_name).collect())
        })
    }

    /// A declaration is closed, so it is translated outside every abstraction.
    fn define(&mut self, types: &mut ir::Types, id: DatatypeId) {
        let (source, datatype) = (self.source, self.source.datatype(id));
        let top_level = vec![HashMap::new()];
        let outer =
            (std::mem::replace(&mut self.open, top_level), std::mem::take(&mut self.parameters));
        let own = source.list(datatype.parameters).iter().copied();
        self.enter(&own.chain(source.captured(id)).collect::<Vec<_>>());
        let constructors = datatype.constructors.iter().map(|constructor| {
            let argument = constructor.argument.map(|argument| self.translate(types, argument));
            let fields = match argument {
                Some(record) if constructor.is_spread => types.parts(record),
                _ => argument.into_iter().collect(),
            };
            Constructor { name: constructor.name, fields: types.list(&fields) }
        });
        let constructors = constructors.collect();
        types[self.datatypes[id]].constructors = constructors;
        (self.open, self.parameters) = outer;
    }
}

fn primitive_type(types: &mut ir::Types, primitive: Primitive, arguments: &[TypeId]) -> TypeId {
    match primitive {
        Primitive::Int(bits) | Primitive::Word(bits) => TypeId::int(match bits {
            ..=8 => IntWidth::W8,
            9..=16 => IntWidth::W16,
            17..=32 => IntWidth::W32,
            _ => IntWidth::W64,
        }),
        Primitive::IntInf => TypeId::INTINF,
        Primitive::Real32 => TypeId::REAL32,
        Primitive::Real64 => TypeId::REAL,
        Primitive::Char => TypeId::INT8,
        Primitive::WideChar => TypeId::INT32,
        Primitive::Exn => TypeId::EXN,
        Primitive::Ref => types.intern(Type::Ref(arguments[0])),
        Primitive::Array => types.intern(Type::Array(arguments[0])),
        Primitive::Vector => types.intern(Type::Vector(arguments[0])),
    }
}

/// `a` to `z`, then `a1` and so on.
fn parameter_name(position: usize) -> Name {
    let letter = &"abcdefghijklmnopqrstuvwxyz"[position % 26..][..1];
    match position / 26 {
        0 => Name::new(letter),
        round => Name::new(&format!("{letter}{round}")),
    }
}
