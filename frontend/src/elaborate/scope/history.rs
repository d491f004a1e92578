//! Earlier states of a scope: to go back to, or to look at.

use std::rc::Rc;

use super::{Event, InForce, Line, Mark, Scope};
use crate::elaborate::binding::Binding;
use crate::types::Types;

/// The end of a scope's log, which is all that the work after a checkpoint may change.
pub(in crate::elaborate) struct Suffix {
    start: Mark,
    lines: Vec<Line>,
    layers: Vec<InForce>,
}

/// What was in scope at some place. Snapshots share their earlier events, so one for every
/// identifier of a program takes no more than a link for every binding.
#[derive(Clone, Default)]
pub(crate) struct Snapshot(Option<Rc<Link>>);

struct Link {
    event: Event,
    earlier: Snapshot,
}

impl Scope {
    pub(in crate::elaborate) fn suffix(&self, start: Mark) -> Suffix {
        let lines = self.log[start.0 as usize..].to_vec();
        let opened = lines.iter().filter(|line| matches!(line.event, Some(Event::Open(_)))).count();
        Suffix { start, lines, layers: self.layers[self.layers.len() - opened..].to_vec() }
    }

    pub(in crate::elaborate) fn put_back(&mut self, Suffix { start, lines, layers }: Suffix) {
        self.undo(start);
        for line in lines {
            if let Some(Event::Bind(name, binding)) = &line.event {
                self.latest.insert((binding.namespace(), *name), self.mark());
            }
            self.log.push(line);
        }
        self.layers.extend(layers);
        self.copy_count = 0;
    }

    pub(in crate::elaborate) fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = self.snapshots.last().cloned().unwrap_or_default();
        for line in &self.log[self.snapshots.len()..] {
            if let Some(event) = line.event.clone() {
                snapshot = Snapshot(Some(Rc::new(Link { event, earlier: snapshot })));
            }
            self.snapshots.push(snapshot.clone());
        }
        snapshot
    }
}

impl Snapshot {
    pub(in crate::elaborate) fn scope(&self, types: &mut Types) -> Scope {
        let mut events: Vec<_> = self.links().map(|link| link.event.clone()).collect();
        events.reverse();
        let mut scope = Scope::default();
        scope.replay(events, types);
        scope
    }

    /// The same without its latest values, which have no bearing on what types are called.
    pub(in crate::elaborate) fn for_types(&self) -> &Self {
        let mut snapshot = self;
        while let Some(link) = &snapshot.0
            && let Event::Bind(_, Binding::Value(_)) = link.event
        {
            snapshot = &link.earlier;
        }
        snapshot
    }

    pub(in crate::elaborate) fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    /// The events that are not also `earlier`'s, latest first.
    pub(in crate::elaborate) fn since(&self, earlier: &Self) -> impl Iterator<Item = &Event> {
        let end = earlier.0.as_ref().map_or(std::ptr::null(), Rc::as_ptr);
        self.links().take_while(move |&link| !std::ptr::eq(link, end)).map(|link| &link.event)
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.0.as_deref(), |link| link.earlier.0.as_deref())
    }
}

/// A chain is as long as a file, and must not be dropped by recursion.
impl Drop for Link {
    fn drop(&mut self) {
        while let Some(mut link) = self.earlier.0.take().and_then(Rc::into_inner) {
            self.earlier.0 = link.earlier.0.take();
        }
    }
}
