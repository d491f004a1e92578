//! The calls that are under way, at a cost that does not grow with their number.
//!
//! A chain has the newest frames and the oldest, and passes over those between. The oldest matter as
//! much, since they say who started a deep recursion.

use alloc::vec::Vec;

use flint_abi::profile::Node;

use crate::process::calls::Calls;
use crate::process::program::Maps;
use crate::process::{stack, state};

/// Where a walk starts.
#[derive(Clone, Copy, Default)]
pub(in crate::process) struct Start {
    /// The instruction that is running, unless the program is at a safepoint.
    pub running: Option<u32>,
    /// Where the newest return address lies. There is none while a captured frame comes back.
    pub slot: Option<usize>,
}

pub(in crate::process) struct Chain {
    pub maps: Maps,
    /// How many of the newest frames are kept, and how many words of the oldest.
    depth: usize,
    /// It never outgrows its first capacity, since a signal handler cannot allocate.
    addresses: Vec<u32>,
}

/// How many times `depth` frames a walk visits at most: the newest, the oldest, and those that are in
/// the heap or beyond a call from C.
const STRETCHES: usize = 3;

impl Chain {
    pub fn new(depth: usize, maps: Maps) -> Self {
        Self { maps, depth, addresses: Vec::with_capacity(STRETCHES * (depth + 1) + 1) }
    }

    /// An address in each call, newest first. A function that calls itself from one place has one.
    ///
    /// # Safety
    ///
    /// The program must be stopped, and not in a collection.
    pub unsafe fn walk(&mut self, Start { running, slot }: Start) -> &[u32] {
        self.addresses.clear();
        self.addresses.extend(running);
        // SAFETY: until the outermost segment starts and once it has ended, there is no list of callers.
        let mut calls = unsafe {
            if (*state()).callers == 0 || !stack::extent().contains(&(*state()).stack_base) {
                return &self.addresses;
            }
            match slot.filter(|slot| stack::extent().contains(slot)) {
                Some(slot) => Calls::from(slot as *mut usize, self.maps),
                None => Calls::from_heap(self.maps),
            }
        };
        for stretch in 1..=STRETCHES {
            for _ in 0..self.depth {
                let Some(address) = calls.next() else { return &self.addresses };
                if self.addresses.last() != Some(&(address - 1)) {
                    self.addresses.push(address - 1);
                }
            }
            if stretch == STRETCHES || calls.skip_to_oldest(self.depth) {
                self.addresses.push(Node::OMITTED);
            }
        }
        &self.addresses
    }
}
