//! The identifiers in scope.
//!
//! A scope is a log of bindings, with an index to the latest for each name. Leaving a scope cuts
//! the log back. Opening a structure, a basis or a library copies nothing: it logs a *layer*, which
//! lookups consult if it is later than the name's latest binding.

mod history;

use std::mem::discriminant;

use flint_ir::Name;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use super::binding::Binding;
use super::components::WORTH_SHARING;
use super::environment::{Namespace, Structure, StructureBuilder};
use super::exports::Exports;
use crate::syntax::shelves::Shelves;
use crate::types::Types;

pub(super) use history::{Snapshot, Suffix};

/// How many layers of one kind a lookup may have to search. Any more that are opened get copied,
/// unless they are so large that the copy would cost more than many lookups.
const LAYER_LIMIT: usize = 16;

/// What a line of the log records.
#[derive(Clone, Debug)]
pub(super) enum Event {
    Bind(Name, Binding),
    Open(Layer),
}

#[derive(Clone, Debug)]
pub(super) enum Layer {
    Structure(Structure),
    Exports(Exports),
    Library(Shelves),
}

impl Layer {
    pub(super) fn is_incomplete(&self) -> bool {
        matches!(self, Self::Structure(structure) if structure.table().is_incomplete)
    }

    /// Whether no lookup could get past this layer and find something in `other`.
    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Structure(one), Self::Structure(other)) => one.address() == other.address(),
            (Self::Exports(one), Self::Exports(other)) => one.covers(other),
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
    log: Vec<Line>,
    latest: HashMap<(Namespace, Name), Mark>,
    /// For each layer in the log: the layers in force once it was opened, without repeats.
    layers: Vec<InForce>,
    copy_count: usize,
    /// A snapshot after each line, as far as any has been asked for.
    snapshots: Vec<Snapshot>,
}

#[derive(Clone)]
struct Line {
    /// `None` once a `local` has hidden it.
    event: Option<Event>,
    /// For a binding, the one before it of the same name, which may have been hidden since.
    shadowed: Option<Mark>,
}

/// Layers, earliest first.
type InForce = SmallVec<[Mark; 8]>;

impl Scope {
    pub(super) fn mark(&self) -> Mark {
        Mark(self.log.len() as u32)
    }

    pub(super) fn bind(&mut self, name: Name, binding: Binding) {
        let shadowed = self.latest.insert((binding.namespace(), name), self.mark());
        self.log.push(Line { event: Some(Event::Bind(name, binding)), shadowed });
    }

    pub(super) fn open(&mut self, layer: Layer, types: &mut Types) {
        let mut in_force = self.layers_not_covered_by(&layer);
        let is_alike = |&&mark: &&Mark| discriminant(self.layer(mark)) == discriminant(&layer);
        let alike = in_force.iter().filter(is_alike).count();
        let is_one_too_many = |size: usize| alike >= LAYER_LIMIT.max(size.isqrt());
        match &layer {
            Layer::Structure(structure)
                if is_one_too_many(structure.table().size())
                    && !structure.table().is_incomplete =>
            {
                self.copy_count += structure.table().size();
                for_each_component(structure, types, |name, binding| self.bind(name, binding));
            }
            Layer::Exports(exports) if is_one_too_many(exports.size()) => {
                self.copy_count += exports.size();
                exports.iter().for_each(|(name, binding)| self.bind(name, binding.clone()));
            }
            _ => {
                in_force.push(self.mark());
                self.layers.push(in_force);
                self.log.push(Line { event: Some(Event::Open(layer)), shadowed: None });
            }
        }
    }

    /// How many components have been copied since the last call.
    pub(super) fn take_copy_count(&mut self) -> usize {
        std::mem::take(&mut self.copy_count)
    }

    /// The latest binding of `name`, which a later layer may shadow.
    pub(super) fn latest(&self, namespace: Namespace, name: Name) -> Option<(Mark, &Binding)> {
        let mark = *self.latest.get(&(namespace, name))?;
        match &self.log[mark.0 as usize].event {
            Some(Event::Bind(_, binding)) => Some((mark, binding)),
            _ => unreachable!("the index leads only to bindings"),
        }
    }

    /// The layers in force, earliest first.
    pub(super) fn layers(&self) -> impl DoubleEndedIterator<Item = (Mark, &Layer)> {
        self.layers.last().into_iter().flatten().map(|&mark| (mark, self.layer(mark)))
    }

    pub(super) fn events(&self, since: Mark) -> impl Iterator<Item = &Event> {
        self.events_between(since, self.mark())
    }

    pub(super) fn events_between(&self, start: Mark, end: Mark) -> impl Iterator<Item = &Event> {
        self.log[start.0 as usize..end.0 as usize].iter().filter_map(|line| line.event.as_ref())
    }

    /// Forgets everything since `mark`.
    pub(super) fn undo(&mut self, mark: Mark) {
        while self.mark() > mark {
            self.pop();
        }
    }

    /// Forgets everything since `mark`, and returns those events that nothing later shadowed.
    pub(super) fn take(&mut self, mark: Mark) -> Vec<Event> {
        let layers: InForce = self.layers().map(|(mark, _)| mark).collect();
        let (mut events, mut shadowed) = (Vec::new(), HashSet::new());
        while self.mark() > mark {
            let Line { event: Some(event), shadowed: earlier } = self.pop() else { continue };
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
            Event::Open(Layer::Structure(opened)) => Some((index, opened)),
            _ => None,
        });
        let base = shareable.max_by_key(|(_, opened)| opened.table().size());
        let base = base.filter(|(_, opened)| opened.table().size() > WORTH_SHARING);
        let mut builder = StructureBuilder::default();
        if let Some((_, base)) = base {
            self.copy_count += if base.is_ready_to_extend(types) { 0 } else { base.table().size() };
            builder = StructureBuilder::extending(base, types);
        }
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
                    self.copy_count += opened.table().size();
                    for_each_component(opened, types, add);
                    builder.is_incomplete |= opened.table().is_incomplete;
                }
                Event::Open(Layer::Exports(_) | Layer::Library(_)) => {}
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
    ///
    /// It costs only as much as the shorter part, so that nested `local`s are not quadratic.
    pub(super) fn hide(&mut self, start: Mark, end: Mark, types: &mut Types) {
        if self.mark().0 - end.0 <= end.0 - start.0 {
            let kept = self.take(end);
            self.undo(start);
            self.replay(kept, types);
        } else {
            self.snapshots.truncate(start.0 as usize);
            self.strike_layers(start, end);
            self.strike_bindings(start, end);
        }
    }

    /// Strikes out the layers since `start`, except those since `end` that are still in force.
    fn strike_layers(&mut self, start: Mark, end: Mark) {
        let kept: InForce =
            self.layers().map(|(mark, _)| mark).filter(|&mark| mark >= end).collect();
        while let Some(&mark) = self.layers.last().and_then(|in_force| in_force.last())
            && mark >= start
        {
            self.layers.pop();
            if !kept.contains(&mark) {
                self.log[mark.0 as usize].event = None;
            }
        }
        for mark in kept {
            let mut in_force = self.layers_not_covered_by(self.layer(mark));
            in_force.push(mark);
            self.layers.push(in_force);
        }
    }

    fn strike_bindings(&mut self, start: Mark, end: Mark) {
        for position in (start.0..end.0).rev() {
            let Line { event, shadowed } = &mut self.log[position as usize];
            let (Some(Event::Bind(name, binding)), shadowed) = (event.take(), *shadowed) else {
                continue;
            };
            let key = (binding.namespace(), name);
            if self.latest[&key] == Mark(position) {
                self.restore(key, shadowed);
            }
        }
    }

    /// Removes the last line. In the result, `shadowed` is a binding that has not been hidden.
    fn pop(&mut self) -> Line {
        let mut line = self.log.pop().expect("a mark lies within the log");
        self.snapshots.truncate(self.log.len());
        match &line.event {
            Some(Event::Bind(name, binding)) => {
                line.shadowed = self.restore((binding.namespace(), *name), line.shadowed);
            }
            Some(Event::Open(_)) => _ = self.layers.pop(),
            None => {}
        }
        line
    }

    /// Makes `earlier` the latest binding of a name or, if that is hidden, the one that it shadowed.
    fn restore(&mut self, key: (Namespace, Name), mut earlier: Option<Mark>) -> Option<Mark> {
        while let Some(mark) = earlier
            && let Line { event: None, shadowed } = self.log[mark.0 as usize]
        {
            earlier = shadowed;
        }
        match earlier {
            Some(mark) => self.latest.insert(key, mark),
            None => self.latest.remove(&key),
        };
        earlier
    }

    fn layers_not_covered_by(&self, layer: &Layer) -> InForce {
        self.layers().filter(|(_, other)| !layer.covers(other)).map(|(mark, _)| mark).collect()
    }

    fn layer(&self, mark: Mark) -> &Layer {
        match &self.log[mark.0 as usize].event {
            Some(Event::Open(layer)) => layer,
            _ => unreachable!("the list of layers leads only to layers"),
        }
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
