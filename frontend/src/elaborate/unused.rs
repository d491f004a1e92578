//! The annotations `warnUnused` and `forceUsed`.
//!
//! A declaration is known by the span of its name, which every binding of it carries. So a use
//! counts wherever it is found: through a structure, a renaming, or a signature that it matches.

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::HashSet;

use super::Elaborator;
use super::basis::Basis;
use super::binding::Binding;
use super::environment::{Address, Namespace, Status, Structure};
use super::scope::{Event, Layer};

#[derive(Default)]
pub(super) struct Usage {
    /// The declarations to warn about if they are not used, each with the noun for it.
    watched: Vec<(Namespace, Span, Name, &'static str)>,

    used: HashSet<(Namespace, Span)>,
    /// Whether the annotation has been met. Programs without it pay nothing.
    is_tracking: bool,
}

impl Usage {
    /// Starts to record uses. A recursive function is used before it is declared.
    pub(super) fn track(&mut self) {
        self.is_tracking = true;
    }

    pub(super) fn note_declaration(&mut self, name: Name, binding: &Binding) {
        let noun = match binding {
            Binding::Value(entry) if entry.status == Status::Constructor => "constructor",
            Binding::Value(entry) if entry.status == Status::Exception => "exception",
            Binding::Value(_) => "variable",
            _ => binding.namespace().noun(),
        };
        self.watched.push((binding.namespace(), binding.span(), name, noun));
    }

    pub(super) fn note_use(&mut self, namespace: Namespace, declaration: Span) {
        if self.is_tracking {
            self.used.insert((namespace, declaration));
        }
    }

    pub(super) fn is_used(&self, namespace: Namespace, declaration: Span) -> bool {
        self.used.contains(&(namespace, declaration))
    }

    pub(super) fn forget_use(&mut self, namespace: Namespace, declaration: Span) {
        self.used.remove(&(namespace, declaration));
    }

    /// Counts everything that `events` bind as used, with all its components.
    pub(super) fn force<'a>(
        &mut self,
        events: impl Iterator<Item = &'a Event>,
        bases: &'a [Basis],
    ) {
        if !self.is_tracking {
            return;
        }
        let (mut visited, mut visited_bases) = (HashSet::new(), HashSet::new());
        let (mut events, mut bindings): (Vec<_>, _) = (events.collect(), Vec::new());
        while let Some(event) = events.pop() {
            match event {
                Event::Bind(_, binding) => bindings.push(binding),
                Event::Open(Layer::Exports(exports)) => {
                    bindings.extend(exports.iter().map(|(_, binding)| binding))
                }
                Event::Open(Layer::Structure(structure)) => {
                    self.force_structure(structure, &mut visited)
                }
                Event::Open(Layer::Library(_)) => {}
            }
            for binding in bindings.drain(..) {
                self.note_use(binding.namespace(), binding.span());
                match binding {
                    Binding::Structure(entry) => {
                        self.force_structure(&entry.structure, &mut visited)
                    }
                    Binding::Functor(functor) => {
                        self.force_structure(&functor.result, &mut visited)
                    }
                    &Binding::Basis(basis) if visited_bases.insert(basis) => {
                        events.extend(&bases[basis.0])
                    }
                    _ => {}
                }
            }
        }
    }

    fn force_structure(&mut self, structure: &Structure, visited: &mut HashSet<Address>) {
        if !visited.insert(structure.address()) {
            return;
        }
        let table = structure.table();
        self.used.extend(table.values.iter().map(|(_, entry)| (Namespace::Value, entry.span)));
        self.used.extend(table.types.iter().map(|(_, entry)| (Namespace::Type, entry.span)));
        self.used
            .extend(table.structures.iter().map(|(_, entry)| (Namespace::Structure, entry.span)));
        structure.substructures().for_each(|(_, inner)| self.force_structure(inner, visited));
    }
}

impl Elaborator<'_> {
    pub(super) fn report_unused(&mut self) {
        // An error may have hidden a use.
        if self.error_count > 0 {
            return;
        }
        let Usage { mut watched, mut used, .. } = std::mem::take(&mut self.usage);
        watched.sort_by_key(|&(_, span, ..)| span);
        for (namespace, span, name, noun) in watched {
            if used.insert((namespace, span)) {
                self.report(Diagnostic::warning(
                    span,
                    format!("the {noun} `{name}` is never used"),
                ));
            }
        }
    }
}
