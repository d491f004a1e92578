//! What a viewer must know of a type. Equal forms have equal ids, which equal source types do not.

use flint_ir::Variable;
use hashbrown::{HashMap, HashSet};
use la_arena::{Arena, Idx};

use crate::syntax::ast::Label;
use crate::types::{ConstructorInfo, DatatypeId, Primitive, Scheme, TypeId, TypeName, Types, View};

/// A datatype that is not regular has instances without end. So each datatype may have only
/// [`MOST_TALL`] whose arguments are nested as deeply as this.
const TALL: u32 = 6;
const MOST_TALL: u32 = 32;

pub(super) type FormId = Idx<Node>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// All values look like this.
    Fixed(&'static str),
    /// A type variable, whose viewer is in this variable.
    Received(Variable),
    Primitive(Primitive, Option<FormId>),
    /// With its [seal](Types::seal), and a form for each parameter and then for each that it captures.
    Datatype(DatatypeId, Option<TypeName>, Vec<FormId>),
    Record(Vec<Label>, Vec<FormId>),
}

pub(super) struct Node {
    form: Form,
    height: u32,
    /// Whether any part is [`Form::Received`].
    is_open: bool,
}

#[derive(Default)]
pub(super) struct Forms {
    nodes: Arena<Node>,
    ids: HashMap<Form, FormId>,
    tall_instances: HashMap<DatatypeId, u32>,
    /// The datatypes whose constructors are not shown.
    private: HashSet<DatatypeId>,
}

impl Forms {
    pub(super) fn hiding(private: HashSet<DatatypeId>) -> Self {
        Self { private, ..Self::default() }
    }

    /// Whether this is one of the Basis's slices, which are shown by their elements.
    pub(super) fn is_slice(&self, types: &Types, datatype: DatatypeId) -> bool {
        self.private.contains(&datatype) && types.datatype(datatype).is_named_slice()
    }

    /// The form of a type, given the viewers that are in scope for type variables.
    pub(super) fn of(
        &mut self,
        types: &Types,
        ty: TypeId,
        viewer: impl Fn(TypeId) -> Option<Variable>,
    ) -> FormId {
        self.translate(types, ty, &viewer, &mut HashMap::new())
    }

    /// For an instance of a datatype, the form of each constructor's argument.
    pub(super) fn arguments(
        &mut self,
        types: &Types,
        (datatype, seal): (DatatypeId, Option<TypeName>),
        instance: &[FormId],
    ) -> Vec<Option<FormId>> {
        let declaration = types.datatype(datatype);
        if let Some(seal) = seal {
            let specified: HashMap<_, _> = types.name(seal).specified.iter().copied().collect();
            let argument = |constructor: &ConstructorInfo| {
                let Scheme { parameters, body } = specified[&constructor.name];
                let View::Function(argument, _) = types.view(body) else { return None };
                let parameters = types.list(parameters).iter().map(|&it| types.canonical(it));
                let mut known = parameters.zip(instance.iter().copied()).collect();
                Some(self.translate(types, argument, &|_| None, &mut known))
            };
            return declaration.constructors.iter().map(argument).collect();
        }
        let parameters =
            types.list(declaration.parameters).iter().copied().chain(types.captured(datatype));
        let mut known =
            parameters.map(|it| types.canonical(it)).zip(instance.iter().copied()).collect();
        let arguments = declaration.constructors.iter().map(|it| it.argument);
        arguments.map(|it| Some(self.translate(types, it?, &|_| None, &mut known))).collect()
    }

    pub(super) fn get(&self, form: FormId) -> Form {
        self.nodes[form].form.clone()
    }

    pub(super) fn is_open(&self, form: FormId) -> bool {
        self.nodes[form].is_open
    }

    pub(super) fn received(&self, form: FormId) -> Option<Variable> {
        if let Form::Received(viewer) = self.nodes[form].form { Some(viewer) } else { None }
    }

    fn translate(
        &mut self,
        types: &Types,
        ty: TypeId,
        viewer: &dyn Fn(TypeId) -> Option<Variable>,
        known: &mut HashMap<TypeId, FormId>,
    ) -> FormId {
        if types.is_abstract(ty) {
            return self.intern(Form::Fixed("-"));
        }
        // A sealed datatype has been linked to its implementation, which shows more.
        let key = if types.seal(ty).is_some() { ty } else { types.canonical(ty) };
        if let Some(&form) = known.get(&key) {
            return form;
        }
        if let View::Datatype(datatype, _) = types.view(ty)
            && (self.private.contains(&datatype) || types.datatype(datatype).is_abstract)
            && !self.is_slice(types, datatype)
        {
            return self.intern(Form::Fixed("-"));
        }
        let mut part = |&part: &TypeId| self.translate(types, part, viewer, known);
        let form = match types.view(ty) {
            View::Parameter { id, .. } => viewer(id).map_or(Form::Fixed("-"), Form::Received),
            View::Primitive(primitive, parts) => {
                Form::Primitive(primitive, parts.first().map(part))
            }
            View::Datatype(datatype, arguments) => {
                let arguments = arguments.iter().copied().chain(types.captured(datatype));
                Form::Datatype(datatype, types.seal(ty), arguments.map(|it| part(&it)).collect())
            }
            View::Record([], _) => Form::Fixed("()"),
            View::Record(labels, fields) => {
                Form::Record(labels.into(), fields.iter().map(part).collect())
            }
            View::Function(..) => Form::Fixed("fn"),
            View::Formal => panic!("code that is lowered has no formal types"),
        };
        let form = self.intern(form);
        known.insert(key, form);
        form
    }

    fn intern(&mut self, form: Form) -> FormId {
        if let Some(&id) = self.ids.get(&form) {
            return id;
        }
        let parts = match &form {
            Form::Fixed(_) | Form::Received(_) => &[],
            Form::Primitive(_, part) => part.as_slice(),
            Form::Datatype(_, _, parts) | Form::Record(_, parts) => parts,
        };
        let height = parts.iter().map(|&part| self.nodes[part].height + 1).max().unwrap_or(0);
        let is_open = matches!(form, Form::Received(_)) || parts.iter().any(|&it| self.is_open(it));
        if let (&Form::Datatype(datatype, ..), TALL..) = (&form, height) {
            let count = self.tall_instances.entry(datatype).or_default();
            if *count == MOST_TALL {
                return self.intern(Form::Fixed("..."));
            }
            *count += 1;
        }
        let id = self.nodes.alloc(Node { form: form.clone(), height, is_open });
        *self.ids.entry(form).or_insert(id)
    }
}
