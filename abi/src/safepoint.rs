//! Stack maps: where the pointers are in each frame that the collector can meet.
//!
//! The compiler builds the hash table, so a program pays nothing for it at start-up. In 32-bit
//! words, it is:
//!
//! ```text
//! capacity                                         a power of two
//! capacity x (return address, index of its map)    linear probing; address 0 is a free bucket
//! maps: frame words, registers, index of a set or 0, n, n slots     equal maps are stored once
//! sets: 0, bits   or   middle, index of low, index of high          among the maps
//! ```

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

/// A call during which the collector may run: one of an SML function that is not a tail call, or
/// of an [`Entry`](super::Entry) whose convention says so.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Safepoint {
    /// The address of the instruction after the call.
    pub return_address: u32,
    /// The words from `rsp` before the call up to, but without, the caller's own return address.
    pub frame_words: u32,
    /// The live traced words of the frame, each once: `i` stands for `[rsp + 8 * i]`.
    pub slots: Vec<u32>,
    /// More of them, in a function that has very many: `i` stands for slot `frame_words - 1 - i`.
    pub resident: Option<Arc<SlotSet>>,
    /// For a heap check, the registers that hold live traced words: bit 0 for `rax`, 1 for `rcx`,
    /// and so on as instructions encode them. Zero for any other call.
    pub registers: u16,
}

/// A set of numbers that shares its parts with others. A function with thousands of roots at each of
/// thousands of calls would otherwise have stack maps of quadratic size.
#[derive(Debug, PartialEq, Eq)]
pub enum SlotSet {
    /// The numbers of the bits that are set.
    Bits(u32),
    /// The members of two sets.
    Split {
        /// What is added to each member of `high`. It is not zero.
        middle: u32,
        /// The members below `middle`.
        low: Arc<SlotSet>,
        /// The others.
        high: Arc<SlotSet>,
    },
}

impl SlotSet {
    /// In increasing order.
    pub fn members(&self) -> Vec<u32> {
        match self {
            Self::Bits(bits) => ones(*bits).collect(),
            Self::Split { middle, low, high } => {
                let high = high.members().into_iter().map(|member| middle + member);
                low.members().into_iter().chain(high).collect()
            }
        }
    }

    /// Appends the parts that are not yet `encoded`, and gives the index of the whole.
    fn encode(&self, words: &mut Vec<u32>, encoded: &mut BTreeMap<*const Self, u32>) -> u32 {
        if let Some(&index) = encoded.get(&(self as *const _)) {
            return index;
        }
        let node: &[u32] = match self {
            Self::Bits(bits) => &[0, *bits],
            Self::Split { middle, low, high } => {
                &[*middle, low.encode(words, encoded), high.encode(words, encoded)]
            }
        };
        let index = words.len() as u32;
        words.extend(node);
        encoded.insert(self, index);
        index
    }
}

fn ones(bits: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS).filter(move |bit| bits >> bit & 1 == 1)
}

/// Encodes the table that [`StackMaps`] reads.
pub fn encode_stack_maps<'a>(safepoints: impl IntoIterator<Item = &'a Safepoint>) -> Vec<u32> {
    let safepoints = Vec::from_iter(safepoints);
    let capacity = (safepoints.len() * 3 / 2 + 1).next_power_of_two();
    let mut words = vec![0; 1 + 2 * capacity];
    words[0] = capacity as u32;

    let (mut maps, mut sets) = (BTreeMap::new(), BTreeMap::new());
    for Safepoint { return_address, frame_words, slots, resident, registers } in safepoints {
        let resident = resident.as_ref().map_or(0, |set| set.encode(&mut words, &mut sets));
        let map = *maps.entry((frame_words, registers, resident, slots)).or_insert_with(|| {
            let index = words.len() as u32;
            words.extend([*frame_words, u32::from(*registers), resident, slots.len() as u32]);
            words.extend(slots);
            index
        });
        let mut bucket = hash(*return_address) & (capacity - 1);
        while words[1 + 2 * bucket] != 0 {
            assert_ne!(words[1 + 2 * bucket], *return_address, "two safepoints share an address");
            bucket = (bucket + 1) & (capacity - 1);
        }
        words[1 + 2 * bucket] = *return_address;
        words[2 + 2 * bucket] = map;
    }
    words
}

/// The output of [`encode_stack_maps`], for lookup.
#[derive(Clone, Copy, Debug)]
pub struct StackMaps<'a>(pub &'a [u32]);

/// A [`Safepoint`] as the collector sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameMap<'a> {
    /// See [`Safepoint::frame_words`].
    pub frame_words: u32,
    /// See [`Safepoint::slots`].
    pub slots: &'a [u32],
    /// Zero, or else there are more slots, which [`StackMaps::all_slots`] finds.
    pub resident: u32,
    /// See [`Safepoint::registers`].
    pub registers: u16,
}

impl<'a> StackMaps<'a> {
    /// The map of the frame that resumes at `return_address`.
    #[inline(always)]
    pub fn find(self, return_address: u32) -> Option<FrameMap<'a>> {
        let map = &self.0[self.index_of(return_address)?..];
        let slots = &map[4..4 + map[3] as usize];
        Some(FrameMap { frame_words: map[0], registers: map[1] as u16, resident: map[2], slots })
    }

    /// Only the size of that frame.
    #[inline(always)]
    pub fn frame_words(self, return_address: u32) -> Option<u32> {
        Some(self.0[self.index_of(return_address)?])
    }

    #[inline(always)]
    fn index_of(self, return_address: u32) -> Option<usize> {
        let words = self.0;
        let mask = words[0] as usize - 1;
        let mut bucket = hash(return_address) & mask;
        loop {
            match words[1 + 2 * bucket] {
                0 => return None,
                address if address == return_address => break,
                _ => bucket = (bucket + 1) & mask,
            }
        }
        Some(words[2 + 2 * bucket] as usize)
    }

    /// The slots of a map, the resident ones included.
    pub fn all_slots(self, map: FrameMap<'_>) -> Vec<u32> {
        let mut slots = map.slots.to_vec();
        let mut pending = Vec::from_iter((map.resident != 0).then_some((map.resident, 0)));
        while let Some((index, first)) = pending.pop() {
            let node = &self.0[index as usize..];
            match node[0] {
                0 => slots.extend(ones(node[1]).map(|bit| map.frame_words - 1 - first - bit)),
                middle => pending.extend([(node[1], first), (node[2], first + middle)]),
            }
        }
        slots
    }
}

/// Multiplies by 2^64 over the golden ratio, which scatters the evenly spaced addresses of calls.
#[inline]
fn hash(address: u32) -> usize {
    (u64::from(address).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_safepoint_is_found_and_nothing_else() {
        let safepoint = |n: u32| Safepoint {
            return_address: 0x1000_0000 + 5 * n,
            frame_words: n % 7,
            slots: (0..n % 7).step_by(2).collect(),
            resident: None,
            registers: (n % 3) as u16,
        };
        for count in [0, 1, 2, 1000] {
            let safepoints: Vec<_> = (0..count).map(safepoint).collect();
            let words = encode_stack_maps(&safepoints);
            for &Safepoint { return_address, frame_words, ref slots, registers, .. } in &safepoints
            {
                let map = FrameMap { frame_words, slots, resident: 0, registers };
                assert_eq!(StackMaps(&words).find(return_address), Some(map));
            }
            assert_eq!(StackMaps(&words).find(0x1000_0001), None);
        }
    }

    #[test]
    fn resident_slots_count_from_the_top_and_shared_parts_are_stored_once() {
        let leaf = Arc::new(SlotSet::Bits(0b101));
        let set = Arc::new(SlotSet::Split { middle: 32, low: leaf.clone(), high: leaf });
        let safepoint = |return_address, resident| Safepoint {
            return_address,
            frame_words: 100,
            slots: vec![7],
            resident,
            registers: 0,
        };
        let [plain, resident] = [None, Some(set)]
            .map(|set| encode_stack_maps(&[safepoint(1, set.clone()), safepoint(2, set)]));
        assert_eq!(resident.len(), plain.len() + 5);
        let maps = StackMaps(&resident);
        assert_eq!(maps.all_slots(maps.find(2).unwrap()), [7, 67, 65, 99, 97]);
    }
}
