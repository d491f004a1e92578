//! Weak pointers: records of one word that the copy does not trace, and that are mended after it.
//!
//! A weak pointer never changes its target, which is therefore no younger than itself. So a minor
//! collection looks only at those made since the last.

use alloc::vec::Vec;

use flint_abi::{Format, Header, NURSERY_BASE, POINTER_TAG_BITS};

use super::statics::Statics;
use super::{is_young, large};
use crate::process::sequence::Sequence;
use crate::process::signals;

/// Every weak pointer that is not known to be dead or empty, oldest first.
#[derive(Default)]
pub(super) struct WeakPointers {
    pointers: Vec<usize>,
    /// How many are in the old generation.
    old: usize,
}

impl WeakPointers {
    pub fn insert(&mut self, pointer: *mut usize) {
        self.pointers.push(pointer as usize);
    }

    /// Makes each that survived point to the copy of its target, or empties it.
    ///
    /// # Safety
    ///
    /// The copy must be finished, with the originals and the marks still in place.
    pub unsafe fn mend<const MAJOR: bool>(&mut self, statics: &Statics) {
        let first = if MAJOR { 0 } else { self.old };
        let mut kept = first;
        for index in first..self.pointers.len() {
            // SAFETY: both the pointer and its target are originals.
            unsafe {
                let Some(pointer) = survivor::<MAJOR>(self.pointers[index]) else { continue };
                let word = pointer as *mut usize;
                // A static closure stays, but is of no use once the words that it reads are cleared.
                let target = survivor::<MAJOR>(*word).filter(|&it| !MAJOR || statics.is_intact(it));
                *word = target.unwrap_or(0);
                if target.is_some() {
                    self.pointers[kept] = pointer;
                    kept += 1;
                } else {
                    signals::note_event(signals::WEAK_POINTER_EMPTIED);
                }
            }
        }
        self.pointers.truncate(kept);
        self.old = kept;
    }
}

/// What a traced word has become, unless the collection did not reach its object.
pub(super) unsafe fn survivor<const MAJOR: bool>(word: usize) -> Option<usize> {
    let moves = if MAJOR { word & 1 == 0 && word >= NURSERY_BASE as usize } else { is_young(word) };
    if !moves {
        return Some(word);
    }
    let (object, tag) = ((word & !POINTER_TAG_BITS) as *mut usize, word & POINTER_TAG_BITS);
    // SAFETY: the word points just past a header, or the forwarding address that replaced it.
    unsafe {
        let first = *object.sub(1);
        let header = Header::from_bits(first as u64);
        match header.format() {
            _ if first & 1 == 0 => Some(first | tag),
            Format::Infix { offset_words } => {
                let block = survivor::<MAJOR>(object.sub(offset_words) as usize)?;
                Some((block + 8 * offset_words) | tag)
            }
            _ => (header.is_large() && large::is_marked(Sequence(object))).then_some(word),
        }
    }
}
