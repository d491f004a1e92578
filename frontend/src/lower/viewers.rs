//! The compiler's half of printing values: a *viewer* for each type that is shown.
//!
//! A viewer takes a value to the Basis's `ValueText.view`, which describes its outside and leaves the
//! rest for later. So the Basis decides how much to show and how, and a cycle does no harm.
//!
//! ```text
//! datatype t = Leaf | Node of int * t     fn view(x: t) = Later(fn() => switch x
//!                                           | Leaf => Text("Leaf")
//!                                           | Node(n, t) => Applied("Node",
//!                                               Field("", Int(n), Field("", view(t), End))))
//! ```
//!
//! Viewers are made here because the IR has no labels, and does not tell a character from a byte.
//! From then on they are ordinary code, so passes may change any representation, and drop those that
//! nothing calls. `_prim "value.view"` is the viewer for its argument's type.
//!
//! A polymorphic declaration takes a viewer for each of its type variables that is [ever
//! shown](demand), and no other declaration changes. An exception's tag holds the viewer of its
//! exceptions. Viewers of closed types are shared, and come first in the program. Others are
//! defined where they are needed.

mod code;
mod demand;
mod form;

use std::collections::VecDeque;

use flint_ir::{Atom, Binding, Depth, Name, Primitive, Span, Term, Type, TypeId, Variable};
use hashbrown::{HashMap, HashSet};

use self::form::{FormId, Forms};
use super::Lowerer;
use crate::typed::{Node, Showing};
use crate::types::{self as source, View};

pub(super) struct Viewers {
    /// `ValueText.view`
    view: TypeId,
    /// The positions of its constructors.
    constructors: HashMap<&'static str, u32>,
    /// The place of its declaration, which stands for that of all viewers.
    pub span: Span,
    /// The tag under which an exception's viewer passes for an `exn`, as a description must.
    wrapper: Atom,
    /// The type variables that declarations take viewers for.
    demanded: HashSet<source::TypeId>,
    /// The viewers for those that are in scope.
    received: HashMap<source::TypeId, Variable>,
    forms: Forms,
    shared: Group,
    local: Group,
}

/// Viewers that may call each other.
#[derive(Default)]
struct Group {
    known: HashMap<(FormId, TypeId), Variable>,
    undefined: VecDeque<(Variable, FormId, TypeId)>,
}

impl Lowerer<'_> {
    /// Prepares for `code` that shows values. Comes before all other code, and binds the tag that
    /// wraps the viewers of exceptions. A phrase takes that from the `slot` of an earlier one.
    pub(super) fn begin_viewers(
        &mut self,
        library: &Showing,
        code: Vec<Node<'_>>,
        slot: Option<Atom>,
    ) -> Atom {
        let view = library.view.expect("a program that shows values has `ValueText`");
        let View::Datatype(datatype, _) = self.types.view(view) else {
            panic!("`ValueText.view` is a datatype");
        };
        let source::Datatype { span, ref constructors, .. } = *self.types.datatype(datatype);
        let constructors = constructors.iter().map(|it| it.name.as_str()).zip(0..).collect();
        let view = self.ty(view);
        let (viewer, name) =
            (self.ir_types().function(&[TypeId::EXN], &[view]), self.text("Viewer"));
        self.builder.span = span;
        let tag = self.ir_types().intern(Type::Tag(viewer));
        let wrapper = match slot {
            Some(slot) => self.perform(Primitive::TopImport, &[tag], &[slot]),
            None => self.perform(Primitive::TagNew, &[viewer], &[name]),
        };
        let demanded = demand::shown_variables(self.tree, self.types, code);
        let forms = Forms::hiding(library.private_datatypes.clone());
        let (received, shared, local) = Default::default();
        self.viewers = Some(Viewers {
            view,
            constructors,
            span,
            wrapper,
            demanded,
            received,
            forms,
            shared,
            local,
        });
        wrapper
    }

    /// The shared viewers, which belong just after the one binding of [`Self::begin_viewers`].
    pub(super) fn end_viewers(&mut self) -> Option<Binding> {
        self.viewers.as_ref()?;
        self.define_group(|viewers| &mut viewers.shared)
    }

    /// The viewer for a type.
    pub(super) fn viewer(&mut self, ty: source::TypeId) -> Atom {
        let (form, ty) = self.form_of(ty);
        self.with_local_viewers(|this| this.viewer_of(form, ty)).into()
    }

    /// What the tag of an exception with this argument holds, if the program shows any values.
    pub(super) fn description(&mut self, name: Name, argument: source::TypeId) -> Option<Atom> {
        let Viewers { wrapper, view, span, .. } = *self.viewers.as_ref()?;
        let (form, payload) = self.form_of(argument);
        let outer = std::mem::replace(&mut self.builder.span, span);
        let ty = self.ir_types().function(&[TypeId::EXN], &[view]);
        let (viewer, exception) =
            (self.builder.variable("view", ty), self.builder.variable("exception", TypeId::EXN));
        let body = self.with_local_viewers(|this| {
            this.body(|this| {
                let value =
                    this.perform(Primitive::ExceptionPayload, &[payload], &[exception.into()]);
                let argument = this.view(form, value);
                this.applied(name.as_str(), argument)
            })
        });
        self.builder.define(viewer, [exception], body);
        let description = self.perform(Primitive::ExceptionMake, &[ty], &[wrapper, viewer.into()]);
        self.builder.span = outer;
        Some(description)
    }

    /// Whether a declaration with these parameters takes viewers.
    pub(super) fn takes_viewers(&self, parameters: source::TypeList) -> bool {
        self.types.list(parameters).iter().any(|&it| self.is_demanded(it))
    }

    /// Makes the parameters through which a declaration takes its viewers, and has `build` use them.
    pub(super) fn receiving_viewers<T>(
        &mut self,
        parameters: source::TypeList,
        build: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<Variable>, T) {
        let (types, mut variables) = (self.types, Vec::new());
        let demanded = types.list(parameters).iter().filter(|&&it| self.is_demanded(it));
        let demanded: Vec<_> = demanded.map(|&it| types.canonical(it)).collect();
        for &parameter in &demanded {
            let ty = self.ty(parameter);
            let ty = self.viewer_type(ty);
            variables.push(self.builder.variable("view", ty));
            self.viewers().received.insert(parameter, variables[variables.len() - 1]);
        }
        let built = build(self);
        demanded.iter().for_each(|parameter| _ = self.viewers().received.remove(parameter));
        (variables, built)
    }

    /// The viewers to pass to a declaration that is used at these type `arguments`.
    pub(super) fn viewers_for(
        &mut self,
        parameters: source::TypeList,
        arguments: &[source::TypeId],
    ) -> Vec<Atom> {
        let mut viewers = Vec::new();
        for (&parameter, &argument) in self.types.list(parameters).iter().zip(arguments) {
            if self.is_demanded(parameter) {
                viewers.push(self.viewer(argument));
            }
        }
        viewers
    }

    fn is_demanded(&self, parameter: source::TypeId) -> bool {
        self.viewers
            .as_ref()
            .is_some_and(|it| it.demanded.contains(&self.types.canonical(parameter)))
    }

    fn form_of(&mut self, ty: source::TypeId) -> (FormId, TypeId) {
        let types = self.types;
        let Viewers { forms, received, .. } = self.viewers();
        (forms.of(types, ty, |parameter| received.get(&parameter).copied()), self.ty(ty))
    }

    /// Appends the viewers that `build` has asked for and cannot share. It must append nothing.
    fn with_local_viewers<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let built = build(self);
        let group = self.define_group(|viewers| &mut viewers.local);
        group.into_iter().for_each(|binding| self.builder.append(binding));
        self.viewers().local.known = HashMap::new();
        built
    }

    /// The viewer for values of this form and type, which is defined with the rest of its group.
    fn viewer_of(&mut self, form: FormId, ty: TypeId) -> Variable {
        if let Some(received) = self.viewers().forms.received(form) {
            return received;
        }
        let (depth, function) = (self.builder.depth(), self.viewer_type(ty));
        let is_closed = self.ir_types().place(ty, depth).depth() == Depth::TOP;
        let Viewers { forms, shared, local, span, .. } =
            self.viewers.as_mut().expect("the program shows values");
        let is_shared = is_closed && !forms.is_open(form);
        let (group, depth) = if is_shared { (shared, Depth::TOP) } else { (local, depth) };
        *group.known.entry((form, ty)).or_insert_with(|| {
            let viewer = self.builder.at(*span, |builder| builder.variable("view", function));
            self.builder.program[viewer].depth = depth;
            group.undefined.push_back((viewer, form, ty));
            viewer
        })
    }

    fn define_group(&mut self, group: fn(&mut Viewers) -> &mut Group) -> Option<Binding> {
        let (span, mut members) = (self.viewers().span, Vec::new());
        let outer = std::mem::replace(&mut self.builder.span, span);
        while let Some((viewer, form, ty)) = group(self.viewers()).undefined.pop_front() {
            members.push((viewer, self.define_viewer(form, ty)));
        }
        self.builder.span = outer;
        let (variables, functions) = members.iter().copied().unzip();
        (!members.is_empty()).then_some(Binding { variables, term: Term::Functions(functions) })
    }

    fn viewer_type(&mut self, ty: TypeId) -> TypeId {
        let view = self.viewers().view;
        self.ir_types().function(&[ty], &[view])
    }

    pub(super) fn viewers(&mut self) -> &mut Viewers {
        self.viewers.as_mut().expect("the program shows values")
    }
}
