//! Objects that C or the kernel is using while a collection runs.
//!
//! The call has their addresses, and cannot be told of new ones. So an object moves as any other does,
//! but its old memory is left alone, as a *shadow*, until the call returns. Then the bytes that have
//! changed there, and only those, are carried over, since tasks may have written to the rest meanwhile.
//! An object that is lent holds only numbers. A call that meets no collection pays for none of this.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::slice;

use flint_abi::Header;

use super::copy::total_bytes;
use crate::process::mapping::Mapping;

/// An object that a call has been given.
pub(super) struct Loan {
    /// A root.
    pub object: usize,
    /// Where the call takes it to be.
    pub original: usize,
}

#[derive(Default)]
pub(super) struct Shadows {
    /// In the order of their addresses. Several calls may have one.
    list: Vec<Shadow>,
    /// What the old spaces have given up, because a shadow lies in it.
    mappings: Vec<Mapping>,
}

struct Shadow {
    start: usize,
    /// What it held when its object moved, with what has been carried over since.
    known: Box<[u8]>,
}

impl Shadows {
    /// Keeps a shadow for each object that has moved during its loan, and no others.
    ///
    /// # Safety
    ///
    /// The copy must be finished, and the program not yet resumed.
    pub unsafe fn update<'a>(&mut self, loans: impl Iterator<Item = &'a Loan>) {
        let mut earlier = core::mem::take(&mut self.list);
        for &Loan { object, original } in loans.filter(|loan| loan.object != loan.original) {
            let Err(place) = self.find(original) else { continue };
            let new = || {
                let object = object as *mut usize;
                // SAFETY: an object follows its header.
                let known = unsafe {
                    let bytes = total_bytes(*object.cast::<Header>().sub(1), object) - 8;
                    slice::from_raw_parts(object.cast::<u8>(), bytes).into()
                };
                Shadow { start: original, known }
            };
            let kept = earlier.iter().position(|shadow| shadow.start == original);
            self.list.insert(place, kept.map_or_else(new, |index| earlier.swap_remove(index)));
        }
        let list = &self.list;
        self.mappings.retain(|memory| list.iter().any(|shadow| memory.contains(shadow.start)));
    }

    fn find(&self, start: usize) -> Result<usize, usize> {
        self.list.binary_search_by_key(&start, |shadow| shadow.start)
    }

    /// The memory that must be left alone, in order.
    pub fn extents(&self) -> Vec<Range<usize>> {
        self.list.iter().map(|shadow| shadow.start..shadow.start + shadow.known.len()).collect()
    }

    /// Keeps what a space has given up, for as long as a shadow lies in it.
    pub fn keep(&mut self, memory: Option<Mapping>) {
        self.mappings.extend(memory);
    }

    /// # Safety
    ///
    /// The object must have moved, its call be over, and the worker inside.
    pub unsafe fn carry_over(&mut self, Loan { object, original }: Loan) {
        let index = self.find(original).expect("an object that has moved has a shadow");
        for (offset, known) in self.list[index].known.iter_mut().enumerate() {
            // SAFETY: both the shadow and the object have so many bytes.
            unsafe {
                let byte = (original as *const u8).add(offset).read_volatile();
                if byte != core::mem::replace(known, byte) {
                    (object as *mut u8).add(offset).write_volatile(byte);
                }
            }
        }
    }
}
