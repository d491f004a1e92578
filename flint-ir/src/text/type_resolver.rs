//! Binds the names in the types of IR text, and declares its datatypes and abbreviations.

use hashbrown::{HashMap, HashSet};

use super::lexer::Identifier;
use super::{NESTING_LIMIT, Reading, counted, fail, syntax, unknown};
use crate::{
    Constraint, Constructor, DatatypeId, Name, Span, Type, TypeId, TypeList, TypeVariable, TypeVec,
    Types,
};

/// The types that have names of their own. The printer uses the first name of each.
pub(super) const NAMED_TYPES: &[(&str, TypeId)] = &[
    ("int", TypeId::INT),
    ("int8", TypeId::INT8),
    ("int16", TypeId::INT16),
    ("int32", TypeId::INT32),
    ("int64", TypeId::INT),
    ("intinf", TypeId::INTINF),
    ("real", TypeId::REAL),
    ("real32", TypeId::REAL32),
    ("real64", TypeId::REAL),
    ("exn", TypeId::EXN),
    ("unit", TypeId::UNIT),
    ("bool", TypeId::BOOL),
    ("string", TypeId::STRING),
];

type Wrap = fn(TypeId) -> Type;

/// The built-in type constructors, which take one argument each.
pub(super) const WRAPPERS: &[(&str, Wrap)] =
    &[("ref", Type::Ref), ("array", Type::Array), ("vector", Type::Vector), ("tag", Type::Tag)];

/// Abbreviations and instantiation can double the number of types at each line. Past this many,
/// and `TYPES_PER_BYTE` more for each byte of text, the text is refused.
const TYPES_ALLOWED: usize = 1 << 18;
const TYPES_PER_BYTE: usize = 8;

/// Names with nested scopes.
pub(super) struct Scopes<T> {
    meanings: HashMap<Name, T>,
    shadowed: Vec<(Name, Option<T>)>,
}

impl<T: Copy> Scopes<T> {
    pub(super) fn new() -> Self {
        Self { meanings: HashMap::new(), shadowed: Vec::new() }
    }

    pub(super) fn get(&self, name: Name) -> Option<T> {
        self.meanings.get(&name).copied()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = Name> {
        self.meanings.keys().copied()
    }

    pub(super) fn bind(&mut self, name: Name, meaning: T) {
        self.shadowed.push((name, self.meanings.insert(name, meaning)));
    }

    pub(super) fn mark(&self) -> usize {
        self.shadowed.len()
    }

    pub(super) fn restore(&mut self, mark: usize) {
        for (name, meaning) in self.shadowed.drain(mark..).rev() {
            match meaning {
                Some(meaning) => self.meanings.insert(name, meaning),
                None => self.meanings.remove(&name),
            };
        }
    }
}

#[derive(Clone, Copy)]
enum Meaning {
    /// A parameter of the binder that has `level` others outside it.
    Parameter {
        level: usize,
        position: usize,
    },
    Wrapper(Wrap),
    Datatype(DatatypeId),
    /// One type, written under the binder of the abbreviation's parameters.
    Abbreviation {
        arity: usize,
        definition: TypeList,
    },
}

pub(super) struct TypeResolver {
    names: Scopes<Meaning>,
    /// For each open binder, the scope outside it.
    binders: Vec<usize>,
    constructors: HashMap<Name, (DatatypeId, u32)>,
    types_allowed: usize,
}

impl TypeResolver {
    pub(super) fn constructor_names(&self) -> impl Iterator<Item = Name> {
        self.constructors.keys().copied()
    }

    /// Datatypes are in scope everywhere. An abbreviation can mention only earlier ones.
    pub(super) fn new(types: &mut Types, file: &syntax::File, text_length: usize) -> Reading<Self> {
        let mut resolver = Self {
            names: Scopes::new(),
            binders: Vec::new(),
            constructors: HashMap::new(),
            types_allowed: TYPES_ALLOWED + TYPES_PER_BYTE * text_length,
        };
        for &(name, ty) in NAMED_TYPES {
            let definition = types.list(&[ty]);
            resolver.names.bind(name.into(), Meaning::Abbreviation { arity: 0, definition });
        }
        for &(name, wrap) in WRAPPERS {
            resolver.names.bind(name.into(), Meaning::Wrapper(wrap));
        }
        if let Type::Data(boolean, _) = types[TypeId::BOOL] {
            for (position, constructor) in (0..).zip(&types[boolean].constructors) {
                resolver.constructors.insert(constructor.name, (boolean, position));
            }
        }

        let mut ids = Vec::new();
        for syntax::Datatype { name, parameters, .. } in &file.datatypes {
            let parameters = parameters.iter().map(|parameter| parameter.name).collect();
            let id = types.declare(name.name, name.span, parameters);
            resolver.declare(*name, Meaning::Datatype(id))?;
            ids.push(id);
        }
        for syntax::Abbreviation { name, parameters, definition } in &file.abbreviations {
            resolver.enter(parameters.iter().copied());
            let definition = resolver.list(types, std::slice::from_ref(definition))?;
            resolver.leave();
            resolver
                .declare(*name, Meaning::Abbreviation { arity: parameters.len(), definition })?;
        }
        for (datatype, id) in file.datatypes.iter().zip(ids) {
            resolver.enter(datatype.parameters.iter().copied());
            for (position, (name, fields)) in (0..).zip(&datatype.constructors) {
                let fields = resolver.list(types, fields)?;
                types[id].constructors.push(Constructor { name: name.name, fields });
                if resolver.constructors.insert(name.spelling, (id, position)).is_some() {
                    let message = format!("there is already a constructor `{}`", name.spelling);
                    return fail(name.span, message);
                }
            }
            resolver.leave();
        }
        Ok(resolver)
    }

    fn declare(&mut self, name: Identifier, meaning: Meaning) -> Reading<()> {
        if self.names.get(name.spelling).is_some() {
            return fail(name.span, format!("there is already a type `{}`", name.spelling));
        }
        self.names.bind(name.spelling, meaning);
        Ok(())
    }

    pub(super) fn constructor(&self, spelling: Name) -> Option<(DatatypeId, u32)> {
        self.constructors.get(&spelling).copied()
    }

    pub(super) fn enter(&mut self, parameters: impl Iterator<Item = Identifier>) {
        let level = self.binders.len();
        self.binders.push(self.names.mark());
        for (position, parameter) in parameters.enumerate() {
            self.names.bind(parameter.spelling, Meaning::Parameter { level, position });
        }
    }

    pub(super) fn leave(&mut self) {
        self.names.restore(self.binders.pop().expect("a binder is left only after it is entered"));
    }

    pub(super) fn list(&mut self, types: &mut Types, list: &[syntax::Type]) -> Reading<TypeList> {
        let list: TypeVec = list.iter().map(|ty| self.ty(types, ty)).collect::<Reading<_>>()?;
        Ok(types.list(&list))
    }

    pub(super) fn ty(&mut self, types: &mut Types, ty: &syntax::Type) -> Reading<TypeId> {
        let node = match ty {
            syntax::Type::Named(name, arguments) => return self.named(types, *name, arguments),
            syntax::Type::Record(fields) => Type::Record(self.list(types, fields)?),
            syntax::Type::Function(parameters, results) => Type::Function {
                parameters: self.list(types, parameters)?,
                results: self.list(types, results)?,
            },
            syntax::Type::Forall(parameters, results) => {
                self.enter(parameters.iter().map(|&(name, _)| name));
                let results = self.list(types, results)?;
                self.leave();
                let constraints: Vec<Constraint> = parameters.iter().map(|pair| pair.1).collect();
                Type::Forall { binder: types.binder(&constraints), results }
            }
        };
        Ok(types.intern(node))
    }

    fn named(
        &mut self,
        types: &mut Types,
        name: Identifier,
        arguments: &[syntax::Type],
    ) -> Reading<TypeId> {
        let Some(meaning) = self.names.get(name.spelling) else {
            return unknown(
                name,
                format!("there is no type `{}` here", name.spelling),
                self.names.names(),
            );
        };
        let arity = match meaning {
            Meaning::Parameter { .. } => 0,
            Meaning::Wrapper(_) => 1,
            Meaning::Datatype(datatype) => types[datatype].parameters.len(),
            Meaning::Abbreviation { arity, .. } => arity,
        };
        if arity != arguments.len() {
            let (wanted, given) = (counted(arity, "argument"), arguments.len());
            return fail(name.span, format!("`{}` takes {wanted}, not {given}", name.spelling));
        }
        let arguments = self.list(types, arguments)?;
        let ty = match meaning {
            Meaning::Parameter { level, position } => {
                let binder = (self.binders.len() - 1 - level) as u32;
                types.intern(Type::Variable(TypeVariable { binder, position: position as u32 }))
            }
            Meaning::Wrapper(wrap) => types.intern(wrap(types[arguments][0])),
            Meaning::Datatype(datatype) => types.intern(Type::Data(datatype, arguments)),
            Meaning::Abbreviation { definition, .. } => {
                let instance = types.instantiate(definition, arguments);
                types[instance][0]
            }
        };
        self.limit(types, ty, name.span)?;
        Ok(ty)
    }

    /// Refuses a type that is too deep, or that makes too many.
    pub(super) fn limit(&self, types: &Types, ty: TypeId, span: Span) -> Reading<()> {
        if types.count() > self.types_allowed {
            return fail(span, format!("this text expands to over {} types", self.types_allowed));
        }
        if types.height(ty) >= NESTING_LIMIT {
            return fail(span, format!("this type is nested over {NESTING_LIMIT} deep"));
        }
        Ok(())
    }
}

/// The `count` type arguments under which `patterns`, written under their binder, could be
/// `actual`. Whether they really are is for the checker to say.
pub(super) fn infer_arguments(
    types: &Types,
    count: usize,
    patterns: &[TypeId],
    actual: &[TypeId],
) -> Option<TypeVec> {
    let mut arguments = vec![None; count];
    let mut pending: Vec<_> = patterns.iter().copied().zip(actual.iter().copied()).rev().collect();
    let mut seen = HashSet::new();
    while let Some((pattern, actual)) = pending.pop() {
        if types.is_closed(pattern) || !seen.insert(pattern) {
            continue;
        }
        match (types[pattern], types[actual]) {
            (Type::Variable(variable), _) => arguments[variable.position as usize] = Some(actual),
            (Type::Forall { .. }, _) | (_, Type::Forall { .. }) => {}
            _ => pending.extend(types.parts(pattern).into_iter().zip(types.parts(actual))),
        }
    }
    arguments.into_iter().collect()
}
