//! Binds the names in the types of IR text, and declares its datatypes and abbreviations.

use hashbrown::{HashMap, HashSet};

use super::lexer::Identifier;
use super::syntax::TypeKind;
use super::{NESTING_LIMIT, Reading, counted, fail, syntax, unknown};
use crate::{
    Binder, Constraint, Constructor, DatatypeId, Kind, Name, Span, Type, TypeId, TypeList,
    TypeVariable, TypeVec, Types,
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
        arity: usize,
    },
    Wrapper(Wrap),
    Datatype(DatatypeId),
    /// One type, written under the binder of the abbreviation's parameters.
    Abbreviation {
        binder: Binder,
        definition: TypeId,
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
            types_allowed: types.count() + TYPES_ALLOWED + TYPES_PER_BYTE * text_length,
        };
        for &(name, ty) in NAMED_TYPES {
            let meaning = Meaning::Abbreviation { binder: types.binder(&[]), definition: ty };
            resolver.names.bind(name.into(), meaning);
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
            let names = parameters.iter().map(|(parameter, _)| parameter.name).collect();
            let id = types.declare(name.name, name.span, names);
            types[id].arities = parameters.iter().map(|(_, it)| it.kind.arity() as u32).collect();
            resolver.declare(*name, Meaning::Datatype(id))?;
            ids.push(id);
        }
        for syntax::Abbreviation { name, parameters, definition } in &file.abbreviations {
            let binder = resolver.enter(types, parameters);
            let definition = resolver.ty(types, definition)?;
            resolver.leave();
            resolver.declare(*name, Meaning::Abbreviation { binder, definition })?;
        }
        for (datatype, id) in file.datatypes.iter().zip(ids) {
            resolver.enter(types, &datatype.parameters);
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

    pub(super) fn enter(
        &mut self,
        types: &mut Types,
        parameters: &[(Identifier, Constraint)],
    ) -> Binder {
        let level = self.binders.len();
        self.binders.push(self.names.mark());
        for (position, (name, constraint)) in parameters.iter().enumerate() {
            let arity = constraint.kind.arity();
            self.names.bind(name.spelling, Meaning::Parameter { level, position, arity });
        }
        types.binder(&parameters.iter().map(|&(_, constraint)| constraint).collect::<Vec<_>>())
    }

    pub(super) fn leave(&mut self) {
        self.names.restore(self.binders.pop().expect("a binder is left only after it is entered"));
    }

    pub(super) fn list(&mut self, types: &mut Types, list: &[syntax::Type]) -> Reading<TypeList> {
        let list: TypeVec = list.iter().map(|ty| self.ty(types, ty)).collect::<Reading<_>>()?;
        Ok(types.list(&list))
    }

    pub(super) fn ty(&mut self, types: &mut Types, ty: &syntax::Type) -> Reading<TypeId> {
        self.of_arity(types, ty, 0)
    }

    /// The arguments for parameters of these kinds. Any further ones are taken to be types.
    pub(super) fn arguments(
        &mut self,
        types: &mut Types,
        arguments: &[syntax::Type],
        parameters: &[Constraint],
    ) -> Reading<TypeList> {
        let arguments = arguments.iter().enumerate().map(|(position, argument)| {
            let arity = parameters.get(position).map_or(0, |it| it.kind.arity());
            self.of_arity(types, argument, arity)
        });
        let arguments: TypeVec = arguments.collect::<Reading<_>>()?;
        Ok(types.list(&arguments))
    }

    /// A constructor of `arity` arguments, or with none a type.
    fn of_arity(&mut self, types: &mut Types, ty: &syntax::Type, arity: usize) -> Reading<TypeId> {
        let node = match (&ty.kind, arity) {
            (TypeKind::Named(name, arguments), _) => {
                return self.named(types, *name, arguments, arity);
            }
            (TypeKind::Lambda(parameters, body), _) if parameters.len() == arity => {
                let parameters: Vec<_> =
                    parameters.iter().map(|&it| (it, Constraint::ANY)).collect();
                self.enter(types, &parameters);
                let body = self.ty(types, body)?;
                self.leave();
                Type::Lambda { arity: arity as u32, body }
            }
            (TypeKind::Lambda(parameters, _), _) => {
                return misfit(ty.span, parameters.len(), arity);
            }
            (_, 1..) => return misfit(ty.span, 0, arity),
            (TypeKind::Record(fields), 0) => Type::Record(self.list(types, fields)?),
            (TypeKind::Object(fixed, mutable), 0) => Type::Object {
                fixed: self.list(types, fixed)?,
                mutable: self.list(types, mutable)?,
            },
            (TypeKind::Function(parameters, results), 0) => Type::Function {
                parameters: self.list(types, parameters)?,
                results: self.list(types, results)?,
            },
            (TypeKind::Forall(parameters, results), 0) => {
                let binder = self.enter(types, parameters);
                let results = self.list(types, results)?;
                self.leave();
                Type::Forall { binder, results }
            }
            (TypeKind::Exists(parameters, contents), 0) => {
                if let Some((name, it)) = parameters.iter().find(|(_, it)| !it.kind.is_boxed()) {
                    let (spelling, boxed) = (name.spelling, it.kind.boxed());
                    let message = format!("`{spelling}` is hidden, so it needs the kind `{boxed}`");
                    return fail(name.span, message);
                }
                let binder = self.enter(types, parameters);
                let contents = self.ty(types, contents)?;
                self.leave();
                Type::Exists { binder, contents }
            }
        };
        Ok(types.intern(node))
    }

    /// A name at all its arguments but the last few, which are `missing`: it is a function of those.
    fn named(
        &mut self,
        types: &mut Types,
        name: Identifier,
        arguments: &[syntax::Type],
        missing: usize,
    ) -> Reading<TypeId> {
        let Some(meaning) = self.names.get(name.spelling) else {
            return unknown(
                name,
                format!("there is no type `{}` here", name.spelling),
                self.names.names(),
            );
        };
        let parameters = match meaning {
            Meaning::Parameter { arity, .. } => vec![Constraint::ANY; arity],
            Meaning::Wrapper(_) => vec![Constraint::ANY],
            Meaning::Datatype(datatype) => types[datatype].constraints().collect(),
            Meaning::Abbreviation { binder, .. } => types[binder].to_vec(),
        };
        match parameters.get(arguments.len()..) {
            Some(rest) if rest.len() == missing && rest.iter().all(|it| it.kind.arity() == 0) => {}
            Some(rest) if missing > 0 && rest.len() != missing => {
                return misfit(name.span, rest.len(), missing);
            }
            _ => {
                let (wanted, given) = (counted(parameters.len(), "argument"), arguments.len());
                return fail(name.span, format!("`{}` takes {wanted}, not {given}", name.spelling));
            }
        }
        let ty = if missing == 0 {
            let arguments = self.arguments(types, arguments, &parameters)?;
            self.apply(types, meaning, arguments)
        } else {
            self.enter(types, &[]);
            let given = self.arguments(types, arguments, &parameters)?;
            let rest = types.parameters(missing);
            let arguments = types.list(&[&types[given], &types[rest]].concat());
            let body = self.apply(types, meaning, arguments);
            self.leave();
            types.intern(Type::Lambda { arity: missing as u32, body })
        };
        self.limit(types, ty, name.span)?;
        Ok(ty)
    }

    fn apply(&self, types: &mut Types, meaning: Meaning, arguments: TypeList) -> TypeId {
        match meaning {
            Meaning::Parameter { level, position, arity } => {
                let binder = (self.binders.len() - 1 - level) as u32;
                let variable = TypeVariable { binder, position: position as u32 };
                let variable = types.intern(Type::Variable(variable));
                if arity == 0 { variable } else { types.intern(Type::Apply(variable, arguments)) }
            }
            Meaning::Wrapper(wrap) => types.intern(wrap(types[arguments][0])),
            Meaning::Datatype(datatype) => types.intern(Type::Data(datatype, arguments)),
            Meaning::Abbreviation { definition, .. } => {
                types.instantiate_one(definition, arguments)
            }
        }
    }

    /// Refuses a type that is too deep, or that makes too many.
    pub(super) fn limit(&self, types: &Types, ty: TypeId, span: Span) -> Reading<()> {
        if types.count() > self.types_allowed {
            return fail(span, format!("this text expands to over {} types", self.types_allowed));
        }
        if types.height(ty) >= NESTING_LIMIT || types.is_overgrown() {
            return fail(span, format!("this type is nested over {NESTING_LIMIT} deep"));
        }
        Ok(())
    }
}

/// The error for something that takes `found` arguments, where one that takes `wanted` belongs.
fn misfit<T>(span: Span, found: usize, wanted: usize) -> Reading<T> {
    let describe = |arity| match arity {
        0 => "a type".to_owned(),
        _ => format!("a constructor of kind `{}`", Kind::new(arity, false)),
    };
    fail(span, format!("expected {}, but found {}", describe(wanted), describe(found)))
}

/// The `count` type arguments under which `patterns`, written under their binder, could be
/// `actual`. Whether they really are is for the checker to say.
pub(crate) fn infer_arguments(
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
            (Type::Apply(..), _) => {}
            (pattern, actual) if pattern.binds() || actual.binds() => {}
            _ => pending.extend(types.parts(pattern).into_iter().zip(types.parts(actual))),
        }
    }
    arguments.into_iter().collect()
}
