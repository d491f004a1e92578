//! Measures what a value reaches, for `MLton.size`.

use alloc::collections::BTreeSet;
use alloc::vec;

use flint_abi::{DATA_BASE, Format, Header, NURSERY_BASE, POINTER_TAG_BITS};

use super::copy::total_bytes;
use crate::process::backtrace;
use crate::process::sequence::Sequence;

/// The bytes of the heap objects that `root` reaches. Static objects take no heap, but may lead there.
/// An exception's backtrace is no part of its value.
pub(crate) unsafe extern "C" fn reachable_bytes(root: usize) -> usize {
    let (mut seen, mut pending, mut bytes) = (BTreeSet::new(), vec![root], 0);
    while let Some(word) = pending.pop() {
        if word & 1 == 1 || word < DATA_BASE as usize {
            continue;
        }
        // SAFETY: the word is traced.
        let word = unsafe { backtrace::original(word) };
        let object = (word & !POINTER_TAG_BITS) as *mut usize;
        if !seen.insert(object) {
            continue;
        }
        // SAFETY: the word points just past a header, which tells the words that are traced.
        unsafe {
            let header = Header::from_bits(*object.sub(1) as u64);
            match header.format() {
                Format::Infix { offset_words } => {
                    pending.push(object.sub(offset_words) as usize);
                    continue;
                }
                Format::Record { traced, .. } => {
                    pending.extend((0..traced).map(|index| *object.add(index)));
                }
                Format::Sequence { .. } => {
                    let sequence = Sequence(object);
                    sequence.for_each_traced(0, sequence.length(), |slot| pending.push(*slot));
                }
            }
            if word >= NURSERY_BASE as usize {
                bytes += total_bytes(header, object);
            }
        }
    }
    bytes
}
