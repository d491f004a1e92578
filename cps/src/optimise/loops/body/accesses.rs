//! The places that an iteration uses, and the role of each: read once, carried round, or left in the loop.

use hashbrown::HashSet;

use super::{Body, Cause, Caution, Here, Time, Walk};
use crate::optimise::loops::terms::{Node, Place, Term};
use crate::optimise::memory;
use crate::{Address, Comparison, Mutability, Operation, Representation, Value};

/// All that the iteration does at one place.
#[derive(Clone, Copy)]
pub(in crate::optimise::loops) struct Access {
    pub place: Place,
    pub role: Role,
    pub class: memory::Class,
    pub is_mutable: bool,
    /// Whether its base is known to be no other allocation that has this mark.
    pub is_own_object: bool,
    /// The length of its sequence, if that is invariant.
    pub length: Option<Node>,
    pub last_load: Option<Time>,
    pub first_store: Option<Time>,
    /// What the place holds by now.
    pub contents: Node,
    /// When every iteration is first sure to have used it.
    pub certain: Option<Time>,
    /// Whether some store into it is sure to run.
    pub is_always_stored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::optimise::loops) enum Role {
    /// It is read once, before the loop.
    Fixed,
    /// It is the carried value with this number.
    Cell(usize),
    Moving,
    Shielded,
}

impl Body {
    /// Whether an iteration may leave a place as it is, though others store into it.
    pub fn may_skip_store(&self, access: &Access) -> bool {
        let is_old = |node: Node| match self.terms[node].term {
            Term::Element(place) => place == access.place,
            Term::Carried(number) => access.role == Role::Cell(number),
            Term::After(_) | Term::Extreme(..) => true,
            _ => false,
        };
        let (mut pending, mut seen) = (vec![access.contents], HashSet::new());
        while let Some(node) = pending.pop().filter(|_| access.first_store.is_some()) {
            match self.terms[node].term {
                Term::Choose(_, one, other) if seen.insert(node) => pending.extend([one, other]),
                _ if is_old(node) => return !access.is_always_stored,
                _ => {}
            }
        }
        false
    }
}

impl Walk<'_> {
    /// The number of the access to `place`, which is made if this is the first.
    pub(super) fn access(
        &mut self,
        here: Here,
        index: usize,
        address: Address,
        place: Place,
        mutability: Mutability,
    ) -> usize {
        let is_mutable = mutability == Mutability::Mutable;
        let same = |it: &Access| (it.place, it.is_mutable) == (place, is_mutable);
        let number = self.body.accesses.iter().position(same).unwrap_or_else(|| {
            let (role, contents) = self.first_use(here, address, place, mutability);
            let definition = self.the_loop.folder(self.function).definition(address.base);
            let has_length = place.element().is_some()
                && role != Role::Shielded
                && !self.body.terms[place.base].varies;
            let length = has_length.then(|| self.length(address.base));
            self.body.accesses.push(Access {
                length,
                place,
                role,
                class: memory::class(self.function, address, place.held),
                is_mutable,
                is_own_object: matches!(address.base, Value::Static { .. })
                    || matches!(definition, Some(Operation::AllocateSequence { .. })),
                last_load: None,
                first_store: None,
                contents,
                certain: None,
                is_always_stored: false,
            });
            self.body.accesses.len() - 1
        });
        if here.always_runs {
            self.body.accesses[number].certain.get_or_insert(self.time);
        }
        self.note_inner_access(number, address);
        self.body.access_at.insert((here.label, index), number);
        number
    }

    fn first_use(
        &mut self,
        here: Here,
        address: Address,
        place: Place,
        mutability: Mutability,
    ) -> (Role, Node) {
        let terms = &mut self.body.terms;
        let is_stored = self.stored.contains(&address);
        let is_invariant = Term::Element(place).operands().iter().all(|&it| !terms[it].varies);
        let is_plain =
            terms[place.base].held == Representation::Traced && place.index == place.element();
        let may_move = mutability == Mutability::Immutable || self.caution == Caution::Bold;
        if here.is_shielded
            || !(is_invariant && is_plain && may_move)
            || is_stored && place.held == Representation::Traced
        {
            let role = if here.is_shielded { Role::Shielded } else { Role::Moving };
            return (role, terms.node(Term::Element(place), place.held));
        }
        let read = terms.node(Term::Read(place, mutability), place.held);
        if let Some(index) = place.index {
            let length = self.length(address.base);
            let is_inside = self.body.terms.compare(Comparison::Below, index, length);
            self.body.barred.push(Cause::Holds(self.body.terms.not(is_inside)));
        }
        if is_stored && mutability == Mutability::Mutable {
            (Role::Cell(self.body.carried.len()), self.carry(read, Some(place)))
        } else {
            (Role::Fixed, read)
        }
    }
}
