//! The annotations `warnUnused` and `forceUsed`.
//!
//! A declaration is known by the span of its name, which every binding of it carries. So a use
//! counts wherever it is found: through a structure, a renaming, or a signature that it matches.

use flint_ir::{Diagnostic, Name, Span};
use hashbrown::HashSet;

use super::Elaborator;
use super::binding::Binding;
use super::environment::{Address, Namespace, Status, Structure};
use super::scope::{Event, Layer, Mark};
use crate::journal::{Journal, JournalSet};

#[derive(Default)]
pub(super) struct Usage {
    /// The declarations to warn about if they are not used, each with the noun for it.
    watched: Vec<(Namespace, Span, Name, &'static str)>,
    used: JournalSet<(Namespace, Span)>,
    /// Whether the annotation has been met. Programs without it pay nothing.
    pub is_tracking: bool,
}

impl Usage {
    pub(super) fn journals(&mut self) -> [&mut dyn Journal; 2] {
        [&mut self.watched, &mut self.used]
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
            self.used.extend([(namespace, declaration)]);
        }
    }

    pub(super) fn is_used(&self, namespace: Namespace, declaration: Span) -> bool {
        self.used.contains_key(&(namespace, declaration))
    }

    pub(super) fn forget_use(&mut self, namespace: Namespace, declaration: Span) {
        self.used.remove(&(namespace, declaration));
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

impl Elaborator {
    /// Counts as used what has been bound since `start` and is not shadowed, with its components.
    pub(super) fn force_used(&mut self, start: Mark) {
        if !self.usage.is_tracking {
            return;
        }
        let (mut visited, mut visited_bases) = (HashSet::new(), HashSet::new());
        let mut bindings = self.visible_since(start);
        while let Some(binding) = bindings.pop() {
            self.usage.note_use(binding.namespace(), binding.span());
            match binding {
                Binding::Structure(entry) => {
                    self.usage.force_structure(&entry.structure, &mut visited)
                }
                Binding::Functor(functor) => {
                    self.usage.force_structure(&functor.result, &mut visited)
                }
                Binding::Basis(basis, _) if visited_bases.insert(basis) => {
                    let mark = self.context.scope.mark();
                    self.open_basis(basis);
                    bindings.extend(self.visible_since(mark));
                    self.context.scope.undo(mark);
                }
                _ => {}
            }
        }
    }

    /// What each name that has been bound since `start` means here, apart from the library's.
    fn visible_since(&mut self, start: Mark) -> Vec<Binding> {
        let mut names = Vec::new();
        let key = |name, binding: &Binding| (binding.namespace(), name);
        for event in self.context.scope.events(start) {
            match event {
                Event::Bind(name, binding) => names.push(key(*name, binding)),
                Event::Open(Layer::Exports(exports)) => {
                    names.extend(exports.iter().map(|(name, binding)| key(name, binding)))
                }
                Event::Open(Layer::Structure(structure)) => {
                    for namespace in [Namespace::Value, Namespace::Type, Namespace::Structure] {
                        let own = structure.table().names(namespace);
                        names.extend(own.into_iter().map(|name| (namespace, name)));
                    }
                }
                Event::Open(Layer::Library(_)) => {}
            }
        }
        names.into_iter().filter_map(|(namespace, name)| self.peek(namespace, name)).collect()
    }

    pub(super) fn report_unused(&mut self) {
        // An error may have hidden a use.
        if self.error_count > 0 {
            return;
        }
        let mut watched = self.usage.watched.clone();
        // Spans give the order within a file, but not that of the files.
        let file = |span| self.sources.file(span).map(std::ptr::from_ref);
        for run in watched.chunk_by_mut(|one, next| file(one.1) == file(next.1)) {
            run.sort_by_key(|&(_, span, ..)| span);
        }
        for (namespace, span, name, noun) in watched {
            if !self.usage.is_used(namespace, span) {
                self.usage.note_use(namespace, span);
                self.report(Diagnostic::warning(
                    span,
                    format!("the {noun} `{name}` is never used"),
                ));
            }
        }
    }
}
