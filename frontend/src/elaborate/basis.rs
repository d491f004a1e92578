//! Takes the [steps](super::plan) that the declarations of ML Basis files come to.
//!
//! A basis is the list of events that its declarations leave in the scope, which [`compact`] keeps
//! short. An ML Basis file is elaborated once, in an empty scope, and naming it replays those events.

use std::rc::Rc;

use super::Elaborator;
use super::binding::{BasisId, Binding};
use super::components::WORTH_SHARING;
use super::environment::{Namespace, Structure, StructureEntry};
use super::exports::{Addition, Exports};
use super::plan::{Action, Source, Step};
use super::scope::{Event, Layer, Mark};
use crate::syntax::ast::{self, Identifier, Included};

pub(super) type Basis = Rc<[Event]>;

impl Elaborator {
    pub(crate) fn step(&mut self, Step(action): &Step) {
        self.work.environments.resume();
        match action {
            _ if self.has_given_up => {}
            Action::Source(source) => self.source(source),
            &Action::Library(library) => {
                self.context.scope.open(Layer::Library(library.into()), &mut self.types);
            }
            Action::Enter => self.outer_scopes.push(std::mem::take(&mut self.context.scope)),
            Action::Leave => {
                self.take_basis(Mark::default());
                self.context.scope = self.outer_scopes.pop().expect("a file has been entered");
            }
            Action::Mark => self.marks.push(self.context.scope.mark()),
            Action::Hide(start, end) => self.hide(self.marks[start.0], self.marks[end.0]),
            Action::Undo(start) => self.context.scope.undo(self.marks[start.0]),
            Action::ForceUsed(start) => self.force_used(self.marks[start.0]),
            Action::Take(start) => self.take_basis(self.marks[start.0]),
            &Action::LookUp(name) => {
                let basis = self.look_up_basis(name);
                self.bases.push(basis);
            }
            &Action::Open(basis) => self.open_basis(basis),
            Action::Bind(bindings) => {
                self.require_distinct("basis", bindings.iter().map(|binding| binding.0));
                for &(name, basis) in bindings {
                    self.define(name, Binding::Basis(basis, name.span));
                }
            }
            Action::Rename(kind, renamings) => self.renamings((*kind).into(), renamings),
            Action::Conclude(listings) => {
                self.record_listings(listings);
                self.report_undetermined();
                self.report_unused();
            }
        }
        self.work.components += self.context.scope.take_copy_count();
        self.work.environments.pause();
    }

    /// How much of the scope is sure to be left as it is by `step`.
    pub(super) fn untouched_by(&self, Step(action): &Step) -> Mark {
        match action {
            _ if self.has_given_up => self.context.scope.mark(),
            Action::Leave => Mark::default(),
            Action::Hide(start, _) | Action::Undo(start) | Action::Take(start) => {
                self.marks[start.0]
            }
            _ => self.context.scope.mark(),
        }
    }

    pub(super) fn open_basis(&mut self, basis: BasisId) {
        self.context.scope.replay(self.bases[basis.0].iter().cloned(), &mut self.types);
    }

    fn source(&mut self, source: &Source) {
        let Source { file: Included { program, inclusions }, groups, annotations, is_repeated } =
            source;
        self.usage.is_tracking |= annotations.warn_unused;
        if *is_repeated {
            self.work.repeated_tokens += program.size;
        }
        self.error_count += program.errors.len();
        self.begin_file();
        let outer = std::mem::replace(&mut self.context.annotations, *annotations);
        self.context.inclusions = inclusions.clone();
        self.recording_file(program.span, |elaborator| elaborator.program(program, groups.clone()));
        self.context.annotations = outer;
    }

    fn look_up_basis(&mut self, name: Identifier) -> Basis {
        match self.look_up(Namespace::Basis, name.into()) {
            Some(Binding::Basis(basis, _)) => self.bases[basis.0].clone(),
            _ => [Event::Open(Layer::Structure(Structure::error()))].into(),
        }
    }

    fn take_basis(&mut self, start: Mark) {
        let events = self.context.scope.take(start);
        self.bases.push(compact(&events));
    }

    fn renamings(&mut self, namespace: Namespace, renamings: &[ast::Renaming]) {
        self.require_distinct(namespace.noun(), renamings.iter().map(|renaming| renaming.new));
        let look_up = |&ast::Renaming { new, old }: &ast::Renaming| {
            let span = new.span;
            let stand_in =
                || Binding::Structure(StructureEntry { structure: Structure::error(), span });
            let binding = self.look_up(namespace, old.into());
            let binding = binding.or_else(|| (namespace == Namespace::Structure).then(stand_in))?;
            if new != old {
                self.record_definition(new, &binding);
            }
            Some((new.name, binding))
        };
        for (name, binding) in renamings.iter().filter_map(look_up).collect::<Vec<_>>() {
            self.context.scope.bind(name, binding);
        }
    }
}

/// Events with the same effect as `events`, in which each long run of bindings is one table.
fn compact(events: &[Event]) -> Basis {
    let mut compacted = Vec::new();
    for run in events.chunk_by(|one, next| addition(one).is_some() && addition(next).is_some()) {
        let additions: Vec<_> = run.iter().filter_map(addition).collect();
        let tables = additions.iter().enumerate().filter_map(|(index, addition)| match addition {
            Addition::Table(exports) => Some((index, exports)),
            Addition::Binding(..) => None,
        });
        let merged = match tables.max_by_key(|(_, exports)| exports.size()) {
            Some((index, base)) if run.len() > 1 => {
                base.between(&additions[..index], &additions[index + 1..])
            }
            None if run.len() > WORTH_SHARING => Exports::default().between(&[], &additions),
            _ => {
                compacted.extend_from_slice(run);
                continue;
            }
        };
        compacted.push(Event::Open(Layer::Exports(merged)));
    }
    compacted.into()
}

/// What `event` would add to a table, if a table can hold it.
fn addition(event: &Event) -> Option<Addition<'_>> {
    match event {
        Event::Bind(name, binding) => Some(Addition::Binding(*name, binding)),
        Event::Open(Layer::Exports(exports)) => Some(Addition::Table(exports)),
        Event::Open(Layer::Structure(_) | Layer::Library(_)) => None,
    }
}
