//! Finds the static words that are roots of a major collection, and clears the others.
//!
//! [`References`](flint_abi::References) describes the method and the tables.

use alloc::vec::Vec;

use flint_abi::{Mention, NURSERY_BASE, RootRange, SetId};

/// The most addresses that a collection remembers having looked up.
const MOST_REMEMBERED: usize = 8192;

/// What the compiler has recorded about static data.
#[derive(Clone, Copy, Default)]
pub(in crate::process) struct Tables {
    pub roots: &'static [RootRange],
    pub held: &'static [RootRange],
    pub sets: &'static [u32],
    pub mentions: &'static [Mention],
}

#[derive(Default)]
pub(super) struct Statics {
    tables: Tables,
    /// A bit for each [`SetId`].
    marks: Vec<u64>,
    /// Some of the addresses that this collection has looked up, by their hash. Nearly all that it
    /// meets are the same few closures' code and constants.
    met: Vec<u32>,
    /// The sets that are marked and not yet opened.
    pending: Vec<SetId>,
    /// How many of the roots for good have been handed out.
    roots_taken: usize,
    /// What this collection has done here, as the bytes that it could have scanned instead.
    work: usize,
}

impl Statics {
    /// Allocates nothing, since most runs of small programs have no major collection.
    pub fn new(tables: Tables) -> Self {
        Self { tables, ..Self::default() }
    }

    pub fn begin_collection(&mut self) {
        let Tables { held, sets, mentions, .. } = self.tables;
        self.marks.clear();
        self.marks.resize((held.len() + sets.len()).div_ceil(64), 0);
        self.met.clear();
        self.met.resize(mentions.len().next_power_of_two().clamp(128, MOST_REMEMBERED), 0);
        (self.roots_taken, self.work) = (0, 0);
    }

    /// Notes that live data has an address of code or of static data, or null.
    #[inline(always)]
    pub fn meet(&mut self, address: u32) {
        let bucket = (address.wrapping_mul(0x9e37_79b9) >> 16) as usize & (self.met.len() - 1);
        if self.met[bucket] != address {
            self.met[bucket] = address;
            self.look_up(address);
        }
    }

    #[inline(never)]
    fn look_up(&mut self, address: u32) {
        if let Some(set) = self.set_at(address) {
            self.mark(set);
        }
    }

    fn set_at(&self, address: u32) -> Option<SetId> {
        let mentions = self.tables.mentions;
        let mention = mentions[..mentions.partition_point(|it| it.address <= address)].last()?;
        Some(mention.set).filter(|&set| set != SetId::EMPTY)
    }

    /// Whether the collection has kept all the static words that a traced word leads to by itself.
    pub fn is_intact(&self, word: usize) -> bool {
        let is_static = word & 1 == 0 && word < NURSERY_BASE as usize;
        !is_static || self.set_at(word as u32).is_none_or(|set| self.is_marked(set))
    }

    fn mark(&mut self, set: SetId) {
        if !self.is_marked(set) {
            self.marks[set.0 as usize / 64] |= 1 << (set.0 % 64);
            self.pending.push(set);
        }
    }

    fn is_marked(&self, set: SetId) -> bool {
        self.marks[set.0 as usize / 64] >> (set.0 % 64) & 1 == 1
    }

    /// More words that are now known to be roots. A collection is given each only once.
    pub fn next_roots(&mut self) -> Option<impl Iterator<Item = *mut usize> + use<>> {
        let range = self.tables.roots.get(self.roots_taken).copied();
        self.roots_taken += 1;
        let range = range.or_else(|| self.next_held())?;
        self.work += 8 * range.words as usize;
        Some(words(range))
    }

    fn next_held(&mut self) -> Option<RootRange> {
        let Tables { held, sets, .. } = self.tables;
        loop {
            let set = self.pending.pop()?.0 as usize;
            let Some(index) = set.checked_sub(held.len()) else { return Some(held[set]) };
            let members = &sets[index + 1..][..sets[index] as usize];
            members.iter().for_each(|&member| self.mark(SetId(member)));
            self.work += 8 * members.len();
        }
    }

    /// Clears the words that no code will read again, and returns the collection's work here.
    ///
    /// # Safety
    ///
    /// The copy must be finished.
    pub unsafe fn end_collection(&mut self) -> usize {
        for (&range, number) in self.tables.held.iter().zip(0..) {
            if !self.is_marked(SetId(number)) {
                // SAFETY: the range is writable static data.
                words(range).for_each(|word| unsafe { word.write(0) });
            }
        }
        self.work + 8 * self.tables.held.len()
    }
}

fn words(range: RootRange) -> impl Iterator<Item = *mut usize> {
    let first = range.address as usize as *mut usize;
    (0..range.words as usize).map(move |index| first.wrapping_add(index))
}
