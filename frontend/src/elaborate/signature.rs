//! Signatures and specifications (Definition, rules 62 to 65, and 68 to 84).

use std::rc::Rc;

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::HashMap;

use super::binding::Binding;
use super::components::WORTH_SHARING;
use super::environment::{
    Namespace, Signature, Status, Structure, StructureEntry, TypeEntry, ValueEntry,
};
use super::lookup::Reference;
use super::scope::{Event, Layer, Mark};
use super::{Elaborator, count};
use crate::syntax::ast::{self, Identifier, SignatureKind, SpecificationKind};
use crate::typed::Value;
use crate::types::{Definition, Equality, TypeFunction, TypeName};

/// The specifications of one `sig ... end`, so far.
#[derive(Default)]
struct Specifications {
    specified: HashMap<(Namespace, Name), Span>,
    /// One included signature, with its specification, whose names are not in `specified`.
    included: Option<(Structure, Span)>,
    flexible: Vec<TypeName>,
    /// For each flexible name, an earlier one that it is shared with, or else itself. Sharing is
    /// applied to the environment only once, at the end.
    shared: HashMap<TypeName, TypeName>,
    has_sharing: bool,
}

impl Specifications {
    /// Where `name` is specified.
    fn place(&self, namespace: Namespace, name: Name) -> Option<Span> {
        self.specified.get(&(namespace, name)).copied().or_else(|| {
            let (included, span) = self.included.as_ref()?;
            included.table().position(namespace, name).map(|_| *span)
        })
    }

    /// Takes in all the names of `included` at once, if it is large and none is specified yet.
    fn try_to_include(&mut self, included: &Structure, span: Span) -> bool {
        let table = included.table();
        let is_taken = self.included.is_none()
            && table.size() > WORTH_SHARING.max(self.specified.len())
            && self
                .specified
                .keys()
                .all(|&(namespace, name)| table.position(namespace, name).is_none());
        if is_taken {
            self.included = Some((included.clone(), span));
        }
        is_taken
    }

    fn add_flexible(&mut self, names: impl IntoIterator<Item = TypeName>) {
        for name in names {
            self.flexible.push(name);
            self.shared.insert(name, name);
        }
    }

    /// The name that stands for all those shared with `name`, if it is flexible here.
    fn representative(&mut self, mut name: TypeName) -> Option<TypeName> {
        loop {
            let parent = *self.shared.get(&name)?;
            if parent == name {
                return Some(name);
            }
            let grandparent = self.shared[&parent];
            self.shared.insert(name, grandparent);
            name = grandparent;
        }
    }
}

impl Elaborator {
    /// Rules 62 to 65. The flexible names of the result are new.
    pub(super) fn signature(&mut self, signature: &ast::Signature) -> Signature {
        match &signature.kind {
            SignatureKind::Sig(specifications) => {
                self.record_signature(signature.span);
                let Signature { flexible, structure } = self.specifications(specifications);
                Signature { flexible, structure: self.admit(structure, signature.span) }
            }
            SignatureKind::Name(name) => {
                let original = self.look_up_signature(*name);
                let rename = |&name: &TypeName| self.types.copy_name(name, Definition::Formal);
                let flexible: Vec<_> = original.flexible.iter().map(rename).collect();
                Signature { structure: self.rename(&original, &flexible), flexible }
            }
            SignatureKind::Where(inner, constraints) => {
                let inner = self.signature(inner);
                self.constrain(inner, constraints)
            }
        }
    }

    /// As [`Self::signature`], for a caller that lets no flexible name into any type. So they need
    /// not be new.
    pub(super) fn signature_to_match(&mut self, signature: &ast::Signature) -> Rc<Signature> {
        match signature.kind {
            SignatureKind::Name(name) => self.look_up_signature(name),
            _ => Rc::new(self.signature(signature)),
        }
    }

    /// The environment of `signature`, with `names` for its flexible names.
    pub(super) fn rename(&mut self, signature: &Signature, names: &[TypeName]) -> Structure {
        let pairs = signature.flexible.iter().copied().zip(names.iter().copied());
        let renaming: HashMap<_, _> = pairs.collect();
        signature
            .realize(&mut self.types, |name| renaming.get(&name).copied().map(TypeFunction::Name))
    }

    fn look_up_signature(&mut self, name: Identifier) -> Rc<Signature> {
        match self.look_up(Namespace::Signature, name.into()) {
            Some(Binding::Signature(signature, _)) if self.is_within_limits(name.span) => signature,
            _ => Rc::new(Signature { flexible: Vec::new(), structure: Structure::error() }),
        }
    }

    /// Rules 62, 76 and 77.
    fn specifications(&mut self, specifications: &[ast::Specification]) -> Signature {
        let start = self.context.scope.mark();
        let mut state = Specifications::default();
        // A specification is no declaration, and is never unused.
        let warn_unused = std::mem::take(&mut self.context.annotations.warn_unused);
        let outer = self.context.scope_start;
        for specification in specifications {
            self.context.scope_start = specification.span.start;
            let mark = self.context.scope.mark();
            self.record_phrase(specification.span);
            self.specification(specification, &mut state);
            self.require_new(mark, specification, &mut state);
            self.record_scope_after(specification.span);
        }
        (self.context.annotations.warn_unused, self.context.scope_start) = (warn_unused, outer);
        let structure = self.context.scope.take_structure(start, &mut self.types);
        let mut signature = Signature { flexible: std::mem::take(&mut state.flexible), structure };
        if state.has_sharing {
            let image = |name| state.representative(name).map(TypeFunction::Name);
            signature.structure = signature.realize(&mut self.types, image);
            signature.flexible.retain(|name| state.shared[name] == *name);
        }
        signature
    }

    fn specification(&mut self, specification: &ast::Specification, state: &mut Specifications) {
        match &specification.kind {
            // Rules 68 and 79.
            SpecificationKind::Val(descriptions) => {
                for (name, ty) in descriptions {
                    self.require_bindable(*name, Status::Variable);
                    let (scheme, identity) = (self.closed_scheme(ty), Value::Formal.into());
                    let entry =
                        ValueEntry { scheme, status: Status::Variable, identity, span: name.span };
                    self.declare(name.name, Binding::Value(entry));
                }
            }
            // Rules 69, 70 and 80.
            SpecificationKind::Type(types) => self.abstract_types(types, Equality::Never, state),
            SpecificationKind::Eqtype(types) => {
                self.abstract_types(types, Equality::IfArgumentsDo, state)
            }
            // The derived form is a sequence (appendix A), so each can see those before it.
            SpecificationKind::Abbreviation(bindings) => {
                bindings.chunks(1).for_each(|binding| self.abbreviations(binding));
            }
            // Rule 71.
            SpecificationKind::Datatype(datatypes) => {
                state.add_flexible(self.datatypes(datatypes));
            }
            SpecificationKind::Replication(name, original) => self.replication(*name, original),
            // Rules 73 and 83.
            SpecificationKind::Exception(descriptions) => {
                for description in descriptions {
                    self.require_bindable(description.name, Status::Exception);
                    let (_, entry) = self.new_exception(description);
                    self.declare(description.name.name, Binding::Value(entry));
                }
            }
            // Rules 74 and 84.
            SpecificationKind::Structure(descriptions) => {
                let signatures: Vec<_> =
                    descriptions.iter().map(|(_, inner)| self.signature(inner)).collect();
                for ((name, _), Signature { flexible, structure }) in
                    descriptions.iter().zip(signatures)
                {
                    state.add_flexible(flexible);
                    self.declare(
                        name.name,
                        Binding::Structure(StructureEntry { structure, span: name.span }),
                    );
                }
            }
            // Rule 75.
            SpecificationKind::Include(signatures) => {
                for signature in signatures {
                    let Signature { flexible, structure } = self.signature(signature);
                    state.add_flexible(flexible);
                    self.open(structure);
                }
            }
            SpecificationKind::SharingTypes(paths) => {
                let mut types = Vec::new();
                for path in paths {
                    if let Some(Binding::Type(entry)) =
                        self.look_up_specified(Namespace::Type, path, state)
                    {
                        types.push((path, entry.function));
                    }
                }
                self.share_types(&types, &[], state);
            }
            SpecificationKind::SharingStructures(paths) => {
                let mut structures = Vec::new();
                for path in paths {
                    if let Some(Binding::Structure(entry)) =
                        self.look_up_specified(Namespace::Structure, path, state)
                    {
                        structures.push((path, entry.structure));
                    }
                }
                self.share_structures(&structures, &mut Vec::new(), state);
            }
            SpecificationKind::Damaged(damage) => {
                self.damaged(damage, specification.span, |elaborator, guess| {
                    elaborator.specification(guess, &mut Specifications::default());
                });
            }
        }
    }

    fn abstract_types(
        &mut self,
        types: &[ast::TypeDescription],
        equality: Equality,
        state: &mut Specifications,
    ) {
        for ast::TypeDescription { parameters, name: Identifier { name, span } } in types {
            self.require_distinct("type variable", parameters.iter().copied());
            self.record_type_variables(parameters);
            let new =
                self.types.new_name(*name, *span, parameters.len(), equality, Definition::Formal);
            state.add_flexible([new]);
            let entry = TypeEntry::abbreviation(TypeFunction::Name(new), *span);
            self.declare(*name, Binding::Type(TypeEntry { is_origin: true, ..entry }));
        }
    }

    /// Rule 77: nothing is specified twice. Checks what was bound since `mark`.
    fn require_new(&mut self, mark: Mark, syntax: &ast::Specification, state: &mut Specifications) {
        let (specification, mut repeated) = (syntax.span, Vec::new());
        let mut specify = |state: &mut Specifications, namespace, name, span| {
            let first = state.place(namespace, name);
            state.specified.insert((namespace, name), span);
            // A datatype is bound twice, at the same span: before and after its constructors.
            match first {
                Some(first) if first != span || span == specification => {
                    repeated.push((namespace, name, span, first))
                }
                _ => {}
            }
        };
        for event in self.context.scope.events(mark) {
            match event {
                Event::Bind(name, binding) => {
                    let span = binding.span();
                    let is_written_here =
                        specification.start <= span.start && span.end <= specification.end;
                    specify(
                        state,
                        binding.namespace(),
                        *name,
                        if is_written_here { span } else { specification },
                    );
                }
                Event::Open(Layer::Structure(included)) => {
                    if state.try_to_include(included, specification) {
                        continue;
                    }
                    self.work.components += included.table().size();
                    for namespace in [Namespace::Value, Namespace::Type, Namespace::Structure] {
                        for name in included.table().names(namespace) {
                            specify(state, namespace, name, specification);
                        }
                    }
                }
                Event::Open(Layer::Exports(_) | Layer::Library(_)) => {}
            }
        }
        if let SpecificationKind::Damaged(_) = syntax.kind {
            return;
        }
        // One clash is enough to show that a signature is included twice.
        repeated.dedup_by_key(|&mut (_, _, span, first)| (span, first));
        for (namespace, name, span, first) in repeated {
            let message = format!("the {} `{name}` is specified twice", namespace.noun());
            self.report(Diagnostic::error(span, message).with_label(first, "first specified here"));
        }
    }

    /// Looks up a path in a sharing constraint, which can name only this signature's components.
    fn look_up_specified(
        &mut self,
        namespace: Namespace,
        path: &ast::Path,
        state: &Specifications,
    ) -> Option<Binding> {
        let binding = self.look_up(namespace, path.into())?;
        let (root_namespace, root) = path
            .qualifiers
            .first()
            .map_or((namespace, path.name), |&first| (Namespace::Structure, first));
        if state.place(root_namespace, root).is_none() && !self.may_be_lost(root) {
            let message =
                format!("`{path}` cannot be shared, because this signature does not specify it");
            self.report(Diagnostic::error(path.span, message).with_help("use `where type`"));
            return None;
        }
        Some(binding)
    }

    /// Rule 78. Each type is at `suffix` from its path.
    fn share_types(
        &mut self,
        types: &[(&ast::Path, TypeFunction)],
        suffix: &[Name],
        state: &mut Specifications,
    ) {
        let mut first: Option<TypeName> = None;
        for &(path, function) in types {
            let full = || {
                let names = [&path.qualifiers, &[path.name][..], suffix].concat();
                let (&name, qualifiers) = names.split_last().expect("a path has a name");
                Reference { qualifiers, name, span: path.span }.to_string()
            };
            let flexible = match function {
                TypeFunction::Name(name) => state.representative(name).map(|root| (name, root)),
                TypeFunction::Lambda(_) => None,
                TypeFunction::Error => continue,
            };
            let Some((name, root)) = flexible else {
                let message =
                    format!("the type `{}` cannot be shared, because it has a definition", full());
                self.error(path.span, message);
                continue;
            };
            let other = *first.get_or_insert(root);
            let (own_info, other_info) = (self.types.name(root), self.types.name(other));
            if own_info.arity != other_info.arity {
                let (own, other) = (count(own_info.arity, "parameter"), other_info.arity);
                self.error(path.span, format!("the type `{}` takes {own}, so it cannot be shared with one that takes {other}", full()));
                continue;
            }
            if own_info.equality != other_info.equality {
                for name in [name, root, other] {
                    self.types.set_equality(name, Equality::IfArgumentsDo);
                }
            }
            state.shared.insert(root.max(other), root.min(other));
            state.has_sharing = true;
            first = Some(root.min(other));
        }
    }

    /// The derived form: shares every type that two of the structures both have (appendix A).
    fn share_structures(
        &mut self,
        structures: &[(&ast::Path, Structure)],
        suffix: &mut Vec<Name>,
        state: &mut Specifications,
    ) {
        self.work.structures += 1;
        if structures.len() < 2 || !self.is_within_limits(structures[0].0.span) {
            return;
        }
        for (index, (_, structure)) in structures[..structures.len() - 1].iter().enumerate() {
            let (earlier, rest) = structures.split_at(index);
            let is_first = |namespace, name| {
                earlier.iter().all(|(_, other)| other.table().position(namespace, name).is_none())
            };
            for &(name, _) in
                structure.table().types.iter().filter(|entry| is_first(Namespace::Type, entry.0))
            {
                let mut types = Vec::new();
                for (path, other) in rest {
                    if let Some(position) = other.table().position(Namespace::Type, name) {
                        types.push((*path, other.type_function(position, &mut self.types)));
                        self.record_namesakes(Namespace::Type, name, [structure, other]);
                    }
                }
                if types.len() > 1 {
                    suffix.push(name);
                    self.share_types(&types, suffix, state);
                    suffix.pop();
                }
            }
            for (name, _) in
                structure.substructures().filter(|entry| is_first(Namespace::Structure, entry.0))
            {
                let inner = rest.iter().filter_map(|(path, other)| {
                    self.record_namesakes(Namespace::Structure, name, [structure, other]);
                    Some((*path, other.find_substructure(name)?.clone()))
                });
                let inner: Vec<_> = inner.collect();
                suffix.push(name);
                self.share_structures(&inner, suffix, state);
                suffix.pop();
            }
        }
    }
}
