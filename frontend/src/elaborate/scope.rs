//! The identifiers in scope.
//!
//! A scope is a log of bindings, with an index to the latest for each name. Leaving a scope cuts
//! the log back. Opening a structure or a library copies nothing: it logs a *layer*, which lookups
//! consult if it is later than the name's latest binding.

use std::rc::Rc;

use flint_ir::{Name, Span};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::environment::{
    Namespace, Signature, Structure, StructureBuilder, StructureEntry, TypeEntry, ValueEntry,
};
use super::functor::Functor;
use super::library::Shelves;
use crate::syntax::ast::Fixity;
use crate::types::Types;

/// How many structures a lookup may have to search. Any more that are opened get copied, unless
/// they are so large that the copy would cost more than many lookups.
const LAYER_LIMIT: usize = 16;

/// A structure that opens one with more components than this shares them.
const WORTH_SHARING: usize = 32;

#[derive(Clone, Debug)]
pub(super) enum Binding {
    Value(ValueEntry),
    Type(TypeEntry),
    Structure(StructureEntry),
    Signature(Rc<Signature>, Span),
    Functor(Rc<Functor>),
    Basis(Rc<[Event]>),
    Fixity(Fixity),
}

impl Binding {
    pub(super) fn namespace(&self) -> Namespace {
        match self {
            Self::Value(_) => Namespace::Value,
            Self::Type(_) => Namespace::Type,
            Self::Structure(_) => Namespace::Structure,
            Self::Signature(..) => Namespace::Signature,
            Self::Functor(_) => Namespace::Functor,
            Self::Basis(_) => Namespace::Basis,
            Self::Fixity(_) => Namespace::Fixity,
        }
    }

    /// Where the binding was declared.
    pub(super) fn span(&self) -> Span {
        match self {
            Self::Value(ValueEntry { span, .. })
            | Self::Type(TypeEntry { span, .. })
            | Self::Structure(StructureEntry { span, .. })
            | Self::Signature(_, span) => *span,
            Self::Functor(functor) => functor.syntax.name.span,
            Self::Basis(_) | Self::Fixity(_) => Span::NONE,
        }
    }
}

/// One line of the log.
#[derive(Clone, Debug)]
pub(super) enum Event {
    Bind(Name, Binding),
    Open(Layer),
}

#[derive(Clone, Debug)]
pub(super) enum Layer {
    Structure(Structure),
    Library(Shelves),
}

impl Layer {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Structure(one), Self::Structure(other)) => one.address() == other.address(),
            (Self::Library(one), Self::Library(other)) => one == other,
            _ => false,
        }
    }
}

/// A place in the log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Mark(u32);

#[derive(Default)]
pub(super) struct Scope {
    /// Each event, and for a binding the one that it shadows.
    log: Vec<(Event, Option<Mark>)>,
    latest: HashMap<(Namespace, Name), Mark>,
    /// For each layer in the log: the layers in force once it was opened, without repeats.
    layers: Vec<SmallVec<[Mark; 8]>>,
}

impl Scope {
    pub(super) fn mark(&self) -> Mark {
        Mark(self.log.len() as u32)
    }

    pub(super) fn bind(&mut self, name: Name, binding: Binding) {
        let shadowed = self.latest.insert((binding.namespace(), name), self.mark());
        self.log.push((Event::Bind(name, binding), shadowed));
    }

    pub(super) fn open(&mut self, layer: Layer, types: &mut Types) {
        let others = self.layers().filter(|(_, other)| !other.is_same(&layer));
        let mut in_force: SmallVec<_> = others.map(|(mark, _)| mark).collect();
        if let Layer::Structure(structure) = &layer
            && in_force.len() >= LAYER_LIMIT.max(structure.table().size().isqrt())
            && !structure.table().is_incomplete
        {
            return for_each_component(structure, types, |name, binding| self.bind(name, binding));
        }
        in_force.push(self.mark());
        self.layers.push(in_force);
        self.log.push((Event::Open(layer), None));
    }

    /// The latest binding of `name`, which a later layer may shadow.
    pub(super) fn latest(&self, namespace: Namespace, name: Name) -> Option<(Mark, &Binding)> {
        let mark = *self.latest.get(&(namespace, name))?;
        match &self.log[mark.0 as usize].0 {
            Event::Bind(_, binding) => Some((mark, binding)),
            Event::Open(_) => unreachable!("the index leads only to bindings"),
        }
    }

    /// The layers in force, earliest first.
    pub(super) fn layers(&self) -> impl DoubleEndedIterator<Item = (Mark, &Layer)> {
        self.layers.last().into_iter().flatten().map(|&mark| match &self.log[mark.0 as usize].0 {
            Event::Open(layer) => (mark, layer),
            Event::Bind(..) => unreachable!("the list of layers leads only to layers"),
        })
    }

    pub(super) fn events(&self, since: Mark) -> impl DoubleEndedIterator<Item = &Event> {
        self.log[since.0 as usize..].iter().map(|(event, _)| event)
    }

    pub(super) fn events_between(&self, start: Mark, end: Mark) -> impl Iterator<Item = &Event> {
        self.events(start).take((end.0 - start.0) as usize)
    }

    /// Forgets everything since `mark`.
    pub(super) fn undo(&mut self, mark: Mark) {
        while self.mark() > mark {
            self.pop();
        }
    }

    /// Forgets everything since `mark`, and returns those events that nothing later shadowed.
    pub(super) fn take(&mut self, mark: Mark) -> Vec<Event> {
        let layers: SmallVec<[Mark; 8]> = self.layers().map(|(mark, _)| mark).collect();
        let (mut events, mut shadowed) = (Vec::new(), HashSet::new());
        while self.mark() > mark {
            let (event, earlier) = self.pop();
            shadowed.extend(earlier.filter(|&earlier| earlier >= mark));
            let is_in_force = match event {
                Event::Bind(..) => !shadowed.contains(&self.mark()),
                Event::Open(_) => layers.contains(&self.mark()),
            };
            if is_in_force {
                events.push(event);
            }
        }
        events.reverse();
        events
    }

    /// As [`Self::take`], but makes a structure of the events.
    pub(super) fn take_structure(&mut self, mark: Mark, types: &mut Types) -> Structure {
        let events = self.take(mark);
        if let [Event::Open(Layer::Structure(structure))] = &events[..] {
            return structure.clone();
        }
        let shareable = events.iter().enumerate().filter_map(|(index, event)| match event {
            Event::Open(Layer::Structure(opened)) if opened.is_plain() => Some((index, opened)),
            _ => None,
        });
        let base = shareable.max_by_key(|(_, opened)| opened.table().size());
        let base = base.filter(|(_, opened)| opened.table().size() > WORTH_SHARING);
        let mut builder =
            base.map(|(_, base)| StructureBuilder::extending(base)).unwrap_or_default();
        for (index, event) in events.iter().enumerate() {
            let shadow = base.filter(|&(later, _)| index < later).map(|(_, base)| base.table());
            let mut add = |name, binding: Binding| match binding {
                _ if shadow
                    .is_some_and(|table| table.position(binding.namespace(), name).is_some()) => {}
                Binding::Value(entry) => builder.add_value(name, entry),
                Binding::Type(entry) => builder.add_type(name, entry),
                Binding::Structure(entry) => builder.add_structure(name, entry),
                // A fixity declaration ends with its structure, and nothing else can be in one.
                _ => {}
            };
            match event {
                _ if base.is_some_and(|(at, _)| at == index) => {}
                Event::Bind(name, binding) => add(*name, binding.clone()),
                Event::Open(Layer::Structure(opened)) => {
                    for_each_component(opened, types, add);
                    builder.is_incomplete |= opened.table().is_incomplete;
                }
                Event::Open(Layer::Library(_)) => {}
            }
        }
        builder.finish()
    }

    pub(super) fn replay(&mut self, events: impl IntoIterator<Item = Event>, types: &mut Types) {
        for event in events {
            match event {
                Event::Bind(name, binding) => self.bind(name, binding),
                Event::Open(layer) => self.open(layer, types),
            }
        }
    }

    /// Forgets what was bound from `start` to `end`, and keeps what came after. This is `local`.
    pub(super) fn hide(&mut self, start: Mark, end: Mark, types: &mut Types) {
        let kept = self.take(end);
        self.undo(start);
        self.replay(kept, types);
    }

    fn pop(&mut self) -> (Event, Option<Mark>) {
        let (event, shadowed) = self.log.pop().expect("a mark lies within the log");
        match (&event, shadowed) {
            (Event::Bind(name, binding), Some(earlier)) => {
                self.latest.insert((binding.namespace(), *name), earlier);
            }
            (Event::Bind(name, binding), None) => {
                self.latest.remove(&(binding.namespace(), *name));
            }
            (Event::Open(_), _) => {
                self.layers.pop();
            }
        }
        (event, shadowed)
    }
}

fn for_each_component(
    structure: &Structure,
    types: &mut Types,
    mut visit: impl FnMut(Name, Binding),
) {
    let table = structure.table();
    for (position, &(name, _)) in table.values.iter().enumerate() {
        visit(name, Binding::Value(structure.value(position, types)));
    }
    for (position, &(name, _)) in table.types.iter().enumerate() {
        visit(name, Binding::Type(structure.ty(position, types)));
    }
    for (position, &(name, _)) in table.structures.iter().enumerate() {
        visit(name, Binding::Structure(structure.substructure(position)));
    }
}
