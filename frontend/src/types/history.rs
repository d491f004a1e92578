//! Takes the graph back to an earlier moment.
//!
//! Most of the graph only grows, and is cut back. But later code can also change an old node: it
//! binds the unknown of `val r = ref []`, shortens a chain of links, or updates a time. So each
//! change to what is older than the latest moment is written on a trail, as in Prolog.

use super::{Node, Time, TypeId, TypeName, TypeNameInfo, Types};
use crate::journal::Journal;

#[derive(Debug, Default)]
pub(super) struct History {
    /// How many nodes and names there were at the latest moment.
    old_nodes: usize,
    old_names: usize,
    trail: Vec<Change>,
    /// For each moment that can still be gone back to, the serial number of the era after it.
    eras: Vec<u32>,
    latest_serial: u32,
}

/// What something was, before it changed.
#[derive(Debug)]
enum Change {
    Node(TypeId, Node),
    Name(TypeName, Box<TypeNameInfo>),
}

const JOURNALS: usize = 12;

/// A state of the types, between two files.
pub(crate) struct Moment {
    positions: [usize; JOURNALS],
    label_sets: usize,
    trail: usize,
    eras: usize,
    old: (usize, usize),
    clocks: (Time, Time),
    excesses: (bool, bool),
}

/// The stretch between two moments. Whatever is worked out from the types and kept elsewhere
/// carries its era, and is void once that has been [undone](Types::stands).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Era {
    moments: u32,
    serial: u32,
}

impl Types {
    pub(crate) fn moment(&mut self) -> Moment {
        let positions = self.journals().map(Journal::position);
        let history = &mut self.history;
        let moment = Moment {
            positions,
            label_sets: self.label_sets.len(),
            trail: history.trail.len(),
            eras: history.eras.len(),
            old: (history.old_nodes, history.old_names),
            clocks: (self.clock, self.other_clock),
            excesses: (self.is_too_deep, self.has_too_many_parameters),
        };
        (history.old_nodes, history.old_names) = (self.nodes.len(), self.names.len());
        history.latest_serial += 1;
        history.eras.push(history.latest_serial);
        moment
    }

    /// Undoes everything since `moment`, which must be the latest that has not been gone back to.
    pub(crate) fn go_back(&mut self, moment: Moment) {
        for change in self.history.trail.drain(moment.trail..).rev() {
            match change {
                Change::Node(ty, node) => self.nodes[ty.index()] = Node { mark: 0, ..node },
                Change::Name(name, info) => self.names[name] = *info,
            }
        }
        for (journal, position) in self.journals().into_iter().zip(moment.positions) {
            journal.rewind(position);
        }
        for labels in self.label_sets.drain(moment.label_sets..) {
            self.label_set_ids.remove(&*labels);
        }
        self.proofs = Default::default();
        self.history.eras.truncate(moment.eras);
        (self.history.old_nodes, self.history.old_names) = moment.old;
        (self.clock, self.other_clock) = moment.clocks;
        (self.is_too_deep, self.has_too_many_parameters) = moment.excesses;
        // Traversals are never undone, so a long session would run out of numbers for them.
        if self.traversal > u32::MAX / 2 {
            self.nodes.iter_mut().for_each(|node| node.mark = 0);
            self.traversal = 0;
        }
    }

    pub(crate) fn era(&self) -> Era {
        let eras = &self.history.eras;
        Era { moments: eras.len() as u32, serial: eras.last().copied().unwrap_or(0) }
    }

    /// Whether what was done in `era` is still part of the types.
    pub(crate) fn stands(&self, Era { moments, serial }: Era) -> bool {
        moments == 0 || self.history.eras.get(moments as usize - 1) == Some(&serial)
    }

    pub(super) fn node_mut(&mut self, ty: TypeId) -> &mut Node {
        let node = &mut self.nodes[ty.index()];
        if ty.index() < self.history.old_nodes {
            self.history.trail.push(Change::Node(ty, *node));
        }
        node
    }

    pub(super) fn name_mut(&mut self, name: TypeName) -> &mut TypeNameInfo {
        if (name.into_raw().into_u32() as usize) < self.history.old_names {
            self.history.trail.push(Change::Name(name, self.names[name].clone().into()));
        }
        &mut self.names[name]
    }

    fn journals(&mut self) -> [&mut dyn Journal; JOURNALS] {
        let [records, spines, pending_nodes, pending_lists] = self.records.journals();
        [
            &mut self.nodes,
            &mut self.children,
            &mut self.lists,
            &mut self.tuple_label_sets,
            &mut self.names,
            &mut self.datatypes,
            &mut self.spellings,
            &mut self.builtin.primitives,
            records,
            spines,
            pending_nodes,
            pending_lists,
        ]
    }
}
