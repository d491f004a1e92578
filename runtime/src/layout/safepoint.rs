//! Stack maps: where the pointers are in each frame that the collector can meet.
//!
//! The compiler builds the hash table, so a program pays nothing for it at start-up. In 32-bit
//! words, it is:
//!
//! ```text
//! capacity                                         a power of two
//! capacity x (return address, index of its map)    linear probing; address 0 is a free bucket
//! maps: frame words, registers, n, n slots         equal maps are stored once
//! ```

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// A call during which the collector may run: one of an SML function that is not a tail call, or
/// of an [`Entry`](super::Entry) whose convention says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Safepoint {
    /// The address of the instruction after the call.
    pub return_address: u32,
    /// The words from `rsp` before the call up to, but without, the caller's own return address.
    pub frame_words: u32,
    /// The live traced words of the frame, each once: `i` stands for `[rsp + 8 * i]`.
    pub slots: Vec<u32>,
    /// For a heap check, the registers that hold live traced words: bit 0 for `rax`, 1 for `rcx`,
    /// and so on as instructions encode them. Zero for any other call.
    pub registers: u16,
}

/// Encodes the table that [`StackMaps`] reads.
pub fn encode_stack_maps(safepoints: &[Safepoint]) -> Vec<u32> {
    let capacity = (safepoints.len() * 3 / 2 + 1).next_power_of_two();
    let mut words = vec![0; 1 + 2 * capacity];
    words[0] = capacity as u32;

    let mut maps = BTreeMap::new();
    for Safepoint { return_address, frame_words, slots, registers } in safepoints {
        let map = *maps.entry((frame_words, registers, slots)).or_insert_with(|| {
            let index = words.len() as u32;
            words.extend([*frame_words, u32::from(*registers), slots.len() as u32]);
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
    /// See [`Safepoint::registers`].
    pub registers: u16,
}

impl<'a> StackMaps<'a> {
    /// The map of the frame that resumes at `return_address`.
    #[inline(always)]
    pub fn find(self, return_address: u32) -> Option<FrameMap<'a>> {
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
        let map = &words[words[2 + 2 * bucket] as usize..];
        let slots = &map[3..3 + map[2] as usize];
        Some(FrameMap { frame_words: map[0], registers: map[1] as u16, slots })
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
            registers: (n % 3) as u16,
        };
        for count in [0, 1, 2, 1000] {
            let safepoints: Vec<_> = (0..count).map(safepoint).collect();
            let words = encode_stack_maps(&safepoints);
            for &Safepoint { return_address, frame_words, ref slots, registers } in &safepoints {
                let map = FrameMap { frame_words, slots, registers };
                assert_eq!(StackMaps(&words).find(return_address), Some(map));
            }
            assert_eq!(StackMaps(&words).find(0x1000_0001), None);
        }
    }
}
