//! Finds the static words that are roots of a major collection, and clears the others.
//!
//! [`References`](flint_abi::References) describes the method and the tables. An executable is one
//! *image*, and a session has another for each phrase. No set has members in two of them.

use alloc::vec;
use alloc::vec::Vec;

use flint_abi::{DESCRIPTOR, Mention, NURSERY_BASE, RootRange, SetId};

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

#[derive(Clone, Copy, Default)]
struct Image {
    tables: Tables,
    /// Where its code and its data start.
    code: u32,
    data: u32,
    /// The mark of its first set.
    first_mark: usize,
}

impl Image {
    fn end_mark(&self) -> usize {
        self.first_mark + self.tables.held.len() + self.tables.sets.len()
    }
}

/// A set, and the position of its image.
type Set = (usize, SetId);

#[derive(Default)]
pub(super) struct Statics {
    /// In the order of their addresses.
    images: Vec<Image>,
    /// Those of a session.
    slots: Option<RootRange>,
    /// A bit for each set.
    marks: Vec<u64>,
    /// Some of the addresses that this collection has looked up, by their hash. Nearly all that it
    /// meets are the same few closures' code and constants.
    met: Vec<u32>,
    /// The sets that are marked and not yet opened.
    pending: Vec<Set>,
    /// The roots for good that have yet to be handed out.
    roots: Vec<RootRange>,
    /// What this collection has done here, as the bytes that it could have scanned instead.
    work: usize,
}

impl Statics {
    pub fn new(tables: Tables) -> Self {
        Self { images: vec![Image { tables, ..Image::default() }], ..Self::default() }
    }

    pub fn add_phrase(&mut self, tables: Tables, code: u32, data: u32, slots: RootRange) {
        self.images.push(Image { tables, code, data, first_mark: self.mark_count() });
        self.slots = Some(slots);
    }

    fn mark_count(&self) -> usize {
        self.images.last().map_or(0, Image::end_mark)
    }

    pub fn begin_collection(&mut self) {
        let mentions: usize = self.images.iter().map(|image| image.tables.mentions.len()).sum();
        self.marks.clear();
        self.marks.resize(self.mark_count().div_ceil(64), 0);
        self.met.clear();
        self.met.resize(mentions.next_power_of_two().clamp(128, MOST_REMEMBERED), 0);
        let roots = self.images.iter().flat_map(|image| image.tables.roots);
        self.roots.extend(roots.chain(&self.slots).rev());
        self.work = 0;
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

    fn set_at(&self, address: u32) -> Option<Set> {
        let start = |image: &Image| if address < DESCRIPTOR { image.code } else { image.data };
        let image = self.images.partition_point(|image| start(image) <= address).checked_sub(1)?;
        let mentions = self.images[image].tables.mentions;
        let mention = mentions[..mentions.partition_point(|it| it.address <= address)].last()?;
        (mention.set != SetId::EMPTY).then_some((image, mention.set))
    }

    /// Whether the collection has kept all the static words that a traced word leads to by itself.
    pub fn is_intact(&self, word: usize) -> bool {
        let is_static = word & 1 == 0 && word < NURSERY_BASE as usize;
        !is_static || self.set_at(word as u32).is_none_or(|set| self.is_marked(set))
    }

    fn mark(&mut self, set: Set) {
        if !self.is_marked(set) {
            let bit = self.bit(set);
            self.marks[bit / 64] |= 1 << (bit % 64);
            self.pending.push(set);
        }
    }

    fn is_marked(&self, set: Set) -> bool {
        let bit = self.bit(set);
        self.marks[bit / 64] >> (bit % 64) & 1 == 1
    }

    fn bit(&self, (image, set): Set) -> usize {
        self.images[image].first_mark + set.0 as usize
    }

    /// More words that are now known to be roots. A collection is given each only once.
    pub fn next_roots(&mut self) -> Option<impl Iterator<Item = *mut usize> + use<>> {
        let range = self.roots.pop().or_else(|| self.next_held())?;
        self.work += 8 * range.words as usize;
        Some(words(range))
    }

    fn next_held(&mut self) -> Option<RootRange> {
        loop {
            let (image, SetId(set)) = self.pending.pop()?;
            let (Tables { held, sets, .. }, set) = (self.images[image].tables, set as usize);
            let Some(index) = set.checked_sub(held.len()) else { return Some(held[set]) };
            let members = &sets[index + 1..][..sets[index] as usize];
            members.iter().for_each(|&member| self.mark((image, SetId(member))));
            self.work += 8 * members.len();
        }
    }

    /// Clears the words that no code will read again, and returns the collection's work here.
    ///
    /// # Safety
    ///
    /// The copy must be finished.
    pub unsafe fn end_collection(&mut self) -> usize {
        for (position, image) in self.images.iter().enumerate() {
            for (&range, number) in image.tables.held.iter().zip(0..) {
                if !self.is_marked((position, SetId(number))) {
                    // SAFETY: the range is writable static data.
                    words(range).for_each(|word| unsafe { word.write(0) });
                }
            }
            self.work += 8 * image.tables.held.len();
        }
        self.work
    }
}

fn words(range: RootRange) -> impl Iterator<Item = *mut usize> {
    let first = range.address as usize as *mut usize;
    (0..range.words as usize).map(move |index| first.wrapping_add(index))
}
