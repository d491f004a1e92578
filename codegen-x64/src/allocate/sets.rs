//! Immutable sets of small numbers, as hash-consed binary tries.
//!
//! Equal sets have equal ids, a change makes one new path, and a union visits only the parts that
//! no earlier union has met.

use std::sync::Arc;

use flint_abi::SlotSet;
use hashbrown::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Set(u32);

impl Set {
    /// At every height of a trie.
    pub(super) const EMPTY: Self = Self(0);
}

/// As [`SlotSet`], with ids for pointers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Bits(u32),
    Split { middle: u32, low: Set, high: Set },
}

pub(super) struct Sets {
    /// A power of two that is above every member.
    span: u32,
    nodes: Vec<Node>,
    ids: HashMap<Node, Set>,
    unions: HashMap<(Set, Set), Set>,
    exported: HashMap<Set, Arc<SlotSet>>,
}

impl Sets {
    /// For members below `bound`.
    pub(super) fn new(bound: u32) -> Self {
        let span = bound.next_power_of_two().max(u32::BITS);
        let (ids, unions, exported) = Default::default();
        Self { span, nodes: vec![Node::Bits(0)], ids, unions, exported }
    }

    pub(super) fn with(&mut self, set: Set, member: u32) -> Set {
        self.change(set, self.span, member, true)
    }

    pub(super) fn without(&mut self, set: Set, member: u32) -> Set {
        self.change(set, self.span, member, false)
    }

    pub(super) fn union(&mut self, one: Set, other: Set) -> Set {
        if one == Set::EMPTY || one == other {
            return other;
        } else if other == Set::EMPTY {
            return one;
        } else if let Some(&known) = self.unions.get(&(one, other)) {
            return known;
        }
        let node = match (self.node(one), self.node(other)) {
            (Node::Bits(bits), Node::Bits(more)) => Node::Bits(bits | more),
            (
                Node::Split { middle, low, high },
                Node::Split { low: other_low, high: other_high, .. },
            ) => Node::Split {
                middle,
                low: self.union(low, other_low),
                high: self.union(high, other_high),
            },
            _ => unreachable!("all leaves are at one depth"),
        };
        let union = self.intern(node);
        self.unions.insert((one, other), union);
        union
    }

    /// The set as a stack map holds it, with the same sharing.
    pub(super) fn export(&mut self, set: Set) -> Arc<SlotSet> {
        if let Some(known) = self.exported.get(&set) {
            return Arc::clone(known);
        }
        let exported = Arc::new(match self.node(set) {
            Node::Bits(bits) => SlotSet::Bits(bits),
            Node::Split { middle, low, high } => {
                SlotSet::Split { middle, low: self.export(low), high: self.export(high) }
            }
        });
        self.exported.insert(set, Arc::clone(&exported));
        exported
    }

    fn change(&mut self, set: Set, span: u32, member: u32, is_present: bool) -> Set {
        let old = match set {
            Set::EMPTY if span > u32::BITS => Node::Split { middle: span / 2, low: set, high: set },
            _ => self.node(set),
        };
        let new = match old {
            Node::Bits(bits) => Node::Bits(bits & !(1 << member) | u32::from(is_present) << member),
            Node::Split { middle, low, high } if member < middle => {
                Node::Split { middle, low: self.change(low, middle, member, is_present), high }
            }
            Node::Split { middle, low, high } => {
                let high = self.change(high, middle, member - middle, is_present);
                Node::Split { middle, low, high }
            }
        };
        if new == old { set } else { self.intern(new) }
    }

    fn node(&self, set: Set) -> Node {
        self.nodes[set.0 as usize]
    }

    fn intern(&mut self, node: Node) -> Set {
        if let Node::Bits(0) | Node::Split { low: Set::EMPTY, high: Set::EMPTY, .. } = node {
            return Set::EMPTY;
        }
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Set(self.nodes.len() as u32 - 1)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;

    #[test]
    fn sets_agree_with_plain_ones_and_are_canonical() {
        let (mut random, mut sets) = (Rng::with_seed(0), Sets::new(300));
        let mut made = vec![(Set::EMPTY, BTreeSet::new())];
        for _ in 0..2000 {
            let [(set, mut plain), (other, more)] =
                [(); 2].map(|()| made[random.usize(..made.len())].clone());
            let set = match (random.usize(..3), random.usize(..300) as u32) {
                (0, _) if let Some(member) = plain.pop_first() => sets.without(set, member),
                (1, _) => {
                    plain.extend(more);
                    sets.union(set, other)
                }
                (_, member) => {
                    plain.insert(member);
                    sets.with(set, member)
                }
            };
            assert_eq!(sets.export(set).members(), Vec::from_iter(plain.iter().copied()));
            assert!(made.iter().all(|(id, members)| (*id == set) == (*members == plain)));
            made.push((set, plain));
        }
    }
}
