//! Type schemes and type functions: generalisation, instantiation and realisation.

use smallvec::SmallVec;

use super::{Equality, Head, Kind, PARAMETER_LIMIT, Time, TypeId, TypeList, TypeName, Types};

/// `∀ parameters. body`, or the same with `Λ` (Definition, sections 4.4 and 4.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scheme {
    pub parameters: TypeList,
    pub body: TypeId,
}

impl Scheme {
    pub(crate) fn monomorphic(body: TypeId) -> Self {
        Self { parameters: TypeList::EMPTY, body }
    }
}

/// What a type constructor stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeFunction {
    Name(TypeName),
    /// Never a name applied to just the parameters, in order: that is a `Name`.
    Lambda(Scheme),
    /// A constructor whose declaration has an error. It takes any number of arguments.
    Error,
}

type Arguments = SmallVec<[TypeId; 8]>;

impl Types {
    /// Turns the unknowns in `roots` that were made since `start` into parameters, and lists them
    /// with the explicit type variables there that are as young (Definition, section 4.8).
    /// Overloaded unknowns stay as they are.
    pub(crate) fn generalize(&mut self, roots: &[TypeId], start: Time) -> TypeList {
        let mut parameters = Vec::new();
        self.for_each_node(roots, start, |ty, kind| {
            if let Kind::Unknown { class: None, .. } | Kind::Parameter { .. } | Kind::Flexible(_) =
                kind
            {
                parameters.push(ty);
            }
        });
        self.has_too_many_parameters |= parameters.len() > PARAMETER_LIMIT;
        let list = self.new_list(&parameters);
        for &parameter in &parameters {
            match self.node(parameter).kind {
                Kind::Unknown { is_equality, .. } => {
                    self.node_mut(parameter).kind = Kind::Parameter { is_equality, name: None };
                }
                Kind::Flexible(record) => self.records.generalize(record, list),
                _ => {}
            }
        }
        list
    }

    /// Replaces the parameters by new unknowns. Returns the type, and the unknowns.
    pub(crate) fn instantiate(&mut self, scheme: Scheme) -> (TypeId, TypeList) {
        let parameters = Arguments::from_slice(self.list(scheme.parameters));
        let Some(oldest) = self.oldest(&parameters) else { return (scheme.body, TypeList::EMPTY) };
        let traversal = self.begin_traversal();
        let mut has_flexible_record = false;
        for &parameter in &parameters {
            if let Kind::Parameter { is_equality, .. } = self.node(parameter).kind {
                let unknown = self.leaf(Kind::Unknown { is_equality, class: None });
                self.set_image(parameter, unknown, traversal);
            } else {
                has_flexible_record = true;
            }
        }
        let mut copy = |ty| self.copy(ty, oldest, traversal, &mut |_, _| None);
        let body = copy(scheme.body);
        let arguments: Arguments = parameters.into_iter().map(copy).collect();
        let arguments = self.new_list(&arguments);
        if has_flexible_record {
            self.records.note_instance(scheme.parameters, arguments);
        }
        (body, arguments)
    }

    /// The same scheme with new parameters, which are younger than every unknown. So none of those
    /// can be bound to them.
    pub(crate) fn with_new_parameters(&mut self, scheme: Scheme) -> Scheme {
        let old = Arguments::from_slice(self.list(scheme.parameters));
        let new: Arguments = old.iter().map(|&old| self.leaf(self.node(old).kind)).collect();
        let body = self.substitute(scheme.body, scheme.parameters, &new);
        Scheme { parameters: self.new_list(&new), body }
    }

    /// Replaces `parameters` by `arguments` in `ty`.
    pub(crate) fn substitute(
        &mut self,
        ty: TypeId,
        parameters: TypeList,
        arguments: &[TypeId],
    ) -> TypeId {
        let parameters = Arguments::from_slice(self.list(parameters));
        let Some(oldest) = self.oldest(&parameters) else { return ty };
        let traversal = self.begin_traversal();
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            self.set_image(parameter, argument, traversal);
        }
        self.copy(ty, oldest, traversal, &mut |_, _| None)
    }

    /// `Λ parameters. body`, reduced to a name if it is one.
    pub(crate) fn type_function(&self, scheme: Scheme) -> TypeFunction {
        match self.node(self.canonical(scheme.body)).kind {
            Kind::Error => TypeFunction::Error,
            Kind::Compound(Head::Name(name), arguments)
                if self.children[arguments.range()] == *self.list(scheme.parameters) =>
            {
                TypeFunction::Name(name)
            }
            _ => TypeFunction::Lambda(scheme),
        }
    }

    /// A time no earlier than that of any type name or unknown in `function`.
    pub(crate) fn function_time(&self, function: TypeFunction) -> Time {
        match function {
            TypeFunction::Name(name) => self.names[name].time,
            TypeFunction::Lambda(scheme) => self.node(self.canonical(scheme.body)).time,
            TypeFunction::Error => Time::default(),
        }
    }

    /// How many arguments `function` takes, unless it has an error.
    pub(crate) fn arity(&self, function: TypeFunction) -> Option<usize> {
        match function {
            TypeFunction::Name(name) => Some(self.names[name].arity),
            TypeFunction::Lambda(scheme) => Some(self.list(scheme.parameters).len()),
            TypeFunction::Error => None,
        }
    }

    pub(crate) fn apply_function(
        &mut self,
        function: TypeFunction,
        arguments: &[TypeId],
    ) -> TypeId {
        match function {
            TypeFunction::Name(name) => self.apply(name, arguments),
            TypeFunction::Lambda(scheme) => {
                self.substitute(scheme.body, scheme.parameters, arguments)
            }
            TypeFunction::Error => TypeId::ERROR,
        }
    }

    pub(crate) fn function_admits_equality(&self, function: TypeFunction) -> bool {
        match function {
            TypeFunction::Name(name) => self.names[name].equality != Equality::Never,
            TypeFunction::Lambda(scheme) => self.admits_equality(scheme),
            TypeFunction::Error => true,
        }
    }

    pub(crate) fn are_equal_functions(&mut self, left: TypeFunction, right: TypeFunction) -> bool {
        match (left, right) {
            _ if left == right => true,
            (TypeFunction::Error, _) | (_, TypeFunction::Error) => true,
            (TypeFunction::Lambda(scheme), other) | (other, TypeFunction::Lambda(scheme)) => {
                let parameters = Arguments::from_slice(self.list(scheme.parameters));
                self.arity(other) == Some(parameters.len()) && {
                    let other = self.apply_function(other, &parameters);
                    self.are_equal(scheme.body, other)
                }
            }
            (TypeFunction::Name(_), TypeFunction::Name(_)) => false,
        }
    }

    /// Replaces each type name for which `image` gives a function (Definition, section 5.2).
    pub(crate) fn realize(
        &mut self,
        ty: TypeId,
        image: &mut impl FnMut(&mut Self, TypeName) -> Option<TypeFunction>,
    ) -> TypeId {
        let traversal = self.begin_traversal();
        self.copy(ty, Time(1), traversal, image)
    }

    pub(crate) fn realize_function(
        &mut self,
        function: TypeFunction,
        image: &mut impl FnMut(&mut Self, TypeName) -> Option<TypeFunction>,
    ) -> TypeFunction {
        match function {
            TypeFunction::Name(name) => image(self, name).unwrap_or(function),
            TypeFunction::Lambda(scheme) => {
                let body = self.realize(scheme.body, image);
                self.type_function(Scheme { body, ..scheme })
            }
            TypeFunction::Error => function,
        }
    }

    /// Copies what must change in `ty`, and shares the rest. The parameters to be replaced already
    /// have their images, and nothing older than `oldest` needs a look.
    fn copy(
        &mut self,
        ty: TypeId,
        oldest: Time,
        traversal: u32,
        image: &mut impl FnMut(&mut Self, TypeName) -> Option<TypeFunction>,
    ) -> TypeId {
        let ty = self.find(ty);
        let node = *self.node(ty);
        if node.mark == traversal {
            return node.image;
        }
        if node.time < oldest {
            return ty;
        }
        let copy = self.deeper(TypeId::ERROR, |types| match node.kind {
            Kind::Compound(head, children) => {
                let (mut copies, mut is_changed) = (Arguments::new(), false);
                let mut time = types.head_time(head);
                for child in children.range() {
                    let child = types.find(types.children[child]);
                    let copy = types.copy(child, oldest, traversal, image);
                    is_changed |= copy != child;
                    time = time.max(types.node(child).time);
                    copies.push(copy);
                }
                // Bringing the time up to date lets the next copy skip more.
                types.set_time(ty, time);
                if let Head::Name(name) = head
                    && let Some(function) = image(types, name)
                {
                    types.apply_function(function, &copies)
                } else if is_changed {
                    let copy = types.compound(head, &copies);
                    if let Some(name) = types.spelling(ty) {
                        types.spellings.insert(copy, name);
                    }
                    copy
                } else {
                    ty
                }
            }
            Kind::Flexible(record) if types.records.is_generic(record) => {
                let fields: Vec<_> = types.records.fields(record).collect();
                let copy = |field| types.copy(field, oldest, traversal, image);
                let fields: Vec<_> = fields.into_iter().map(copy).collect();
                types.instantiate_flexible(record, &fields)
            }
            _ => ty,
        });
        self.set_image(ty, copy, traversal);
        copy
    }

    fn oldest(&self, parameters: &[TypeId]) -> Option<Time> {
        parameters.iter().map(|&parameter| self.node(parameter).time).min()
    }
}
